import { expect, test } from "vitest";
import { errorOf } from "../../../src/changes/object/api.ts";
import { core } from "../../../src/changes/object/metadata.ts";

const failure = (stderr: string, kind = "ConfigMap", code = 1) =>
  errorOf(
    { code, stdout: Buffer.alloc(0), stderr: Buffer.from(`${stderr}\n`), cut: [] },
    "patch it",
    core(kind),
  );

test.each([
  ['Error from server (NotFound): configmaps "a" not found', "NotFound"],
  [
    "Warning: v1 is old\nE0102 10:00:00.1 12 memcache.go:265] no list\nError from server (Conflict): modified",
    "Conflict",
  ],
  ['The ConfigMap "a" is invalid: data[a b]: Invalid value', "Invalid"],
  ['Error from server: admission webhook "policy" denied the request: no', "Denied"],
  [
    'Error from server (InternalError): Internal error occurred: failed calling webhook "policy": x509',
    "Denied",
  ],
  [
    "error: application/strategic-merge-patch+json is not supported by a.b/v1, Kind=C",
    "UnsupportedMediaType",
  ],
  ['error: Apply failed with 1 conflict: conflict with "helm": .data.a', "FieldConflict"],
  ["error: You must be logged in to the server (Unauthorized)", "Unauthorized"],
  [
    "The connection to the server 10.0.0.1:6443 was refused - did you specify the right host or port?",
    "Unsent",
  ],
])("after %j nothing was written", (stderr, reason) => {
  expect(failure(stderr).reason).toBe(reason);
});

test.each([
  "Error from server (InternalError): an error on the server has prevented the request from succeeding",
  "Error from server (Timeout): the server was unable to return a response in the time allotted",
  "Error from server (ServiceUnavailable): the server is currently unable to handle the request",
  "Error from server: etcdserver: request timed out",
  "Unable to connect to the server: context deadline exceeded",
  "error: unexpected EOF",
])("after %j the write may have been made", (stderr) => {
  expect(failure(stderr).reason).toBeUndefined();
});

test.each([
  ["Warning: old\nError from server (Forbidden): not for you", 1, "not for you"],
  ["", 124, "the API server did not answer in time"],
  ["", 137, "kubectl exited with 137"],
])("%j with exit code %i is told as its cause", (stderr, code, cause) => {
  expect(failure(stderr, "ConfigMap", code).message).toBe(`cannot patch it: ${cause}`);
});

test.each([
  ['The Secret "db" is invalid: data[a]: Invalid value: "sesame"', "Invalid"],
  ['Error from server (BadRequest): cannot decode {"a":"sesame"}', "BadRequest"],
  ['Error from server (InternalError): patch {"a":"sesame"}', "InternalError"],
  ['error: no such patch: {"a":"sesame"}', "it failed"],
])("of a Secret, %j gives only its reason", (stderr, reason) => {
  expect(failure(stderr, "Secret").message).toMatch(
    new RegExp(`^cannot patch it: ${reason} \\(the server's words are hidden[^"]*$`),
  );
});

test("a missing right to a Secret is told in full", () => {
  const said = 'secrets "db" is forbidden: User "bob" cannot patch resource "secrets"';
  expect(failure(`Error from server (Forbidden): ${said}`, "Secret").message).toContain(said);
});
