
// The page's own part. It judges the text of a box with the table above.

const CONTEXT = 30; // characters to show on each side of a rejection
const crlf = document.getElementById("_crlf");

function judge(box) {
  const text = crlf.checked ? box.value.replaceAll("\n", "\r\n") : box.value;
  const bytes = new TextEncoder().encode(text);
  let offset;
  try {
    offset = rejectedAt(Number(box.dataset.start), bytes);
  } catch (error) {
    return show(box, "undecided", `Undecided: ${error.message}.`);
  }
  if (offset === null) return show(box, "accepted", "Accepted.");
  // As a stream, the decoder leaves out a character that the offset cuts through.
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const before = decoder.decode(bytes.subarray(0, offset), { stream: true });
  show(box, "rejected", ...rejection(before, text.slice(before.length)));
}

function rejection(before, after) {
  const lines = before.split("\n");
  const line = [...lines.at(-1)];
  const [found, ...rest] = after;
  const place = `line ${lines.length}, column ${line.length + 1}`;
  const why = found ? `unexpected ${JSON.stringify(found)}` : "the text ends too soon";
  const mark = document.createElement("mark");
  mark.textContent = found > " " ? found : " ";
  const excerpt = document.createElement("code");
  const tail = found === "\n" ? "" : rest.slice(0, CONTEXT).join("");
  excerpt.append(line.slice(-CONTEXT).join(""), mark, tail.split(/[\r\n]/)[0]);
  return [`Rejected at ${place}: ${why}. `, excerpt];
}

function show(box, verdict, ...content) {
  box.parentElement.className = `try ${verdict}`;
  box.nextElementSibling.replaceChildren(...content);
}

for (const box of document.querySelectorAll("textarea")) {
  box.addEventListener("input", () => judge(box));
  crlf.addEventListener("change", () => box.value && judge(box));
}
