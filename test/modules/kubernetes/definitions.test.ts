import { describe, expect, test } from "vitest";
import { writeJson } from "../../../src/changes/object/json.ts";
import { definitionsOf } from "../../../src/modules/kubernetes/objects/definitions.ts";

const FIRST = "kind: ConfigMap\ndata:\n  owner: Zoë\n  notes: |\n    one\n    ---\n";
const SECOND = "kind: Namespace\n";
const MANIFEST = `${FIRST}---\n${SECOND}`;

async function read(saved: string | Buffer, args = { src: "m.yaml" }) {
  const content = Buffer.from(saved);
  const context = {
    source: (path) => ({ path, read: () => content }),
    host: { path: async () => ({ content }) },
  };
  return JSON.parse(writeJson(await definitionsOf({ api_version: "v1", ...args }, context)));
}

describe.each([{ src: "m.yaml" }, { src: "m.yaml", remote_src: true }])("a manifest in %j", (args) => {
  test.each([
    ["with CRLF", MANIFEST.replaceAll("\n", "\r\n")],
    ["with CR", MANIFEST.replaceAll("\n", "\r")],
    ["in Windows-1252", Buffer.from(MANIFEST, "latin1")],
    ["in UTF-16", Buffer.from(`\ufeff${MANIFEST}`, "utf16le")],
    ["of files that each have a BOM", `\ufeff${FIRST}---\n\ufeff${SECOND}`],
    ["with empty documents and comments", `# top\n---\n---\n${FIRST}--- # next\n# none\n---\n${SECOND}---`],
    ["with end markers", `${FIRST}...\n${SECOND}...\n`],
    ["with directives", `%YAML 1.1\n---\n${FIRST}...\n%YAML 1.1\n---\n${SECOND}`],
  ])("%s has its objects", async (_, saved) => {
    expect(await read(saved, args)).toEqual([
      { apiVersion: "v1", kind: "ConfigMap", metadata: {}, data: { owner: "Zoë", notes: "one\n---\n" } },
      { apiVersion: "v1", kind: "Namespace", metadata: {} },
    ]);
  });
});

test("an error in a later document has its line in the file", async () => {
  await expect(read(`${MANIFEST}kind: again\n`)).rejects.toMatchObject({
    problems: [{ place: { line: 9 } }],
  });
});
