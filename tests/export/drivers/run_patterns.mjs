// Reads [{pattern, texts}] as JSON, and prints whether each pattern finds each text.
import { readFileSync } from "node:fs";

const answers = JSON.parse(readFileSync(0, "utf8")).map(({ pattern, texts }) => {
  const expression = new RegExp(pattern, "u");
  new RegExp(pattern, "v"); // throws unless HTML's pattern attribute would take it
  return texts.map((text) => expression.test(text));
});
console.log(JSON.stringify(answers));
