import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CURL_FUNCTIONS } from "../../../src/changes/object/api.ts";

const REFUSAL = "curl: (22) The requested URL returned error: 429 Too Many Requests";

// A stand-in prints what curl does. Versions 7.60 and 7.68 show no headers with an error.
test.each([
  ["is a fault if the headers have no Retry-After", "< HTTP/2 429\n< date: today\n", 2],
  ["is left to kubectl if they have one", "< HTTP/2 429\n< retry-after: 1\n", 3],
  ["is left to kubectl if curl does not show them", "> GET / HTTP/1.1\n", 3],
])("a refusal %s", (_, headers, code) => {
  const script = `${CURL_FUNCTIONS.text}said=$1; run_curl() { echo "$said" >&2; return 22; }; curl_get 5 /`;
  expect(spawnSync("sh", ["-c", script, "sh", headers + REFUSAL]).status).toBe(code);
});
