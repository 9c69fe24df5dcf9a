// Parsers from npm, as subjects for --serve-command.
// The argument names the format. Each parser reads from a buffer.
const { HTTPParser } = require("http-parser-js");

const HEAD = "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n";

// The request must end exactly where this body does.
function chunked(body) {
  const data = Buffer.concat([Buffer.from(HEAD), body]);
  const parser = new HTTPParser(HTTPParser.REQUEST);
  let end = null;
  parser[HTTPParser.kOnMessageComplete] = () => {
    end ??= parser.offset;
  };
  parser.execute(data);
  return end === data.length;
}

const ajv = () => require("ajv-formats/dist/formats").fullFormats;

const parse = {
  chunked,
  "date-time": (data) => ajv()["date-time"].validate(data.toString()),
  uri: (data) => ajv().uri(data.toString()),
}[process.argv[2]];

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    console.log(parse(Buffer.from(line, "hex")) ? "ACCEPT" : "REJECT");
  });
