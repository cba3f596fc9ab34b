import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FORMAT } from "../../src/journal/events.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const source = read("src/journal/events.ts").replace(/\/\*\*.*?\*\//gs, "");
const page = read("docs/events.md");
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, part]) => part);
const aliasOf = (name) => new RegExp(`export type ${name} =(.*?);`, "s").exec(source)?.[1] ?? name;

/** The page's two tables: each type's fields, and each `type.field`'s values. */
function declared() {
  const rows = {};
  for (const name of aliasOf("NewEvent").match(/\w+/g)) {
    const [, body] = new RegExp(`export interface ${name} \\{(.*?)\\n\\}`, "s").exec(source);
    const [type] = found(body, /^ {2}type: "(.*)"/gm);
    const fields = [...body.matchAll(/^ {2}(\w+\??): (.*);$/gm)].filter(
      ([, field]) => !/^(type|format|run)$/.test(field),
    );
    rows[type] = fields.map(([, field]) => field).sort();
    for (const [, field, written] of fields) {
      const union = /^\w+$/.test(written) ? aliasOf(written) : written;
      if (/^[\s|]*"/.test(union)) rows[`${type}.${field.replace("?", "")}`] = found(union, /"(.*?)"/g).sort();
    }
  }
  return rows;
}

test("the page has every event, field and value, and no other", () => {
  const rows = [...page.matchAll(/^\| `(.*?)` \| (.*?) \|/gm)].map(([, key, cell]) => [
    key,
    found(cell, /`(.*?)`/g).sort(),
  ]);
  expect(Object.fromEntries(rows)).toEqual(declared());
  expect(page).toContain(`\`format\`, which is ${FORMAT},`);
});
