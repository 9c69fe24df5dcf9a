// Parsers from npm, as subjects for --serve-command.
// The argument names the format. Each parser reads from a buffer.
const { fullFormats } = require("ajv-formats/dist/formats");
const { HTTPParser } = require("http-parser-js");

// One whole request, and nothing after it.
function request(data) {
  const parser = new HTTPParser(HTTPParser.REQUEST);
  let end = null;
  parser[HTTPParser.kOnMessageComplete] = () => {
    end ??= parser.offset;
  };
  parser.execute(data);
  return end === data.length;
}

const parse = {
  request,
  "date-time": (data) => fullFormats["date-time"].validate(data.toString()),
  uri: (data) => fullFormats.uri(data.toString()),
}[process.argv[2]];

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    console.log(parse(Buffer.from(line, "hex")) ? "ACCEPT" : "REJECT");
  });
