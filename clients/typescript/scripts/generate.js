// Write src/generated.ts from schemas/protocol.schema.json. With --check, fail if it would change.

import { readFileSync, writeFileSync } from "node:fs";

const source = new URL("../../../schemas/protocol.schema.json", import.meta.url);
const target = new URL("../src/generated.ts", import.meta.url);

const SCALARS = { string: "string", integer: "number", number: "number", boolean: "boolean", null: "null" };

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `Array<${typeOf(schema.items)}>`;
  if (schema.type === "object") {
    return `Record<string, ${schema.additionalProperties ? typeOf(schema.additionalProperties) : "unknown"}>`;
  }
  if (Object.hasOwn(SCALARS, schema.type)) return SCALARS[schema.type];
  throw new Error(`No TypeScript type for ${JSON.stringify(schema)}`);
}

function comment({ description }, indent = "") {
  return description ? `${indent}/** ${description.replaceAll(/\s+/g, " ")} */\n` : "";
}

function declare(name, members) {
  return `export interface ${name} {\n${members.join("")}}\n`;
}

function definition([name, schema]) {
  const members = Object.entries(schema.properties).map(([key, property]) => {
    const mark = schema.required.includes(key) ? "" : "?";
    return `${comment(property, "  ")}  ${key}${mark}: ${typeOf(property)};\n`;
  });
  const body = members.length ? declare(name, members) : `export type ${name} = Record<string, never>;\n`;
  return comment(schema) + body;
}

const protocol = JSON.parse(readFileSync(source, "utf8"));
const methods = Object.entries(protocol["x-methods"]).map(
  ([name, { params, result }]) => `  "${name}": { params: ${typeOf(params)}; result: ${typeOf(result)} };\n`,
);
const notifications = Object.entries(protocol["x-notifications"]).map(
  ([name, params]) => `  "${name}": ${typeOf(params)};\n`,
);
const text = [
  "// Generated from schemas/protocol.schema.json by `npm run generate`. Do not edit.\n",
  declare("Methods", methods),
  declare("Notifications", notifications),
  ...Object.entries(protocol.$defs).map(definition),
].join("\n");

if (!process.argv.includes("--check")) {
  writeFileSync(target, text);
} else if (readFileSync(target, "utf8").replaceAll("\r\n", "\n") !== text) {
  console.error("src/generated.ts is behind schemas/. Run `npm run generate` in clients/typescript.");
  process.exitCode = 1;
}
