// Fails if the Node SDK's strict transform changes or refuses a schema: unchanged.js FILE...

import { readFileSync } from "node:fs";
import { toStrictJsonSchema } from "openai/lib/transform";

/**
 * @param {string} text A schema.
 * @returns {string | undefined} What the transform does to it, if anything.
 */
function objection(text) {
  try {
    const strict = JSON.stringify(toStrictJsonSchema(JSON.parse(text)));
    return strict === JSON.stringify(JSON.parse(text)) ? undefined : `changed to ${strict}`;
  } catch (error) {
    return String(error);
  }
}

if (!objection('{"type":"object","properties":{"a":{"type":"string"}}}')) {
  throw new Error("the transform passes an open object, so it proves nothing");
}

const files = process.argv.slice(2);
let unchanged = 0;
for (const file of files) {
  const found = objection(readFileSync(file, "utf8"));
  if (found) {
    console.error(`${file}: ${found}`);
  } else {
    unchanged += 1;
  }
}
console.log(`Node SDK: ${unchanged} of ${files.length} schemas unchanged`);
process.exitCode = unchanged > 0 && unchanged === files.length ? 0 : 1;
