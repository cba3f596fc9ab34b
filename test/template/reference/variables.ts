import { join } from "node:path";
import type { Dict } from "../../../src/base/values/value.ts";
import { parseJson, type Scope } from "../../../src/template/index.ts";

/** As JSON text, since an object cannot hold `2.0` or a large integer. */
export const VARIABLES = String.raw`{
  "n": 7, "zero": 0, "big": 12345678901234567890, "half": 0.5, "two": 2.0, "yes": true, "nil": null,
  "name": "ncn-w001", "blank": "", "padded": "  Mixed Case\t\n", "lines": "a 1\n\nb 2\r\nc 3\n",
  "wide": "naïve 😀 straße", "quotes": "it's \"so\" \\", "path": "/etc/haproxy/haproxy.cfg",
  "numbers": [3, 1, 2, 1], "words": ["b", "A", "a", "C"], "nested": [1, [2, [3, null]], "x"],
  "conf": {"b": 1, "a": {"x": [1, 2], "y": "on"}, "10": "ten", "2": null},
  "other": {"a": {"x": [2, 3], "z": 0}, "c": 1.5},
  "pods": [
    {"name": "etcd", "restarts": 2, "ready": true, "meta": {"node": "m1"}},
    {"name": "API", "restarts": 0, "ready": false, "meta": {"node": "m2"}, "note": "slow"},
    {"name": "dns", "restarts": 2, "ready": true, "meta": {"node": "m1"}}
  ],
  "good": {"rc": 0, "stdout": "42", "changed": true, "failed": false},
  "bad": {"rc": 1, "stdout": "", "changed": false, "failed": true},
  "looped": {"results": [{"changed": false}, {"changed": true}], "skipped": true}
}`;

const variables = parseJson(VARIABLES) as Dict;

export const scope: Scope = {
  get: (name) => variables.get(name),
  names: () => Array.from(variables.keys(), String),
  folders: [join(import.meta.dirname, "files")],
};
