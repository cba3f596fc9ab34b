import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { readArguments } from "../../src/modules/arguments.ts";
import { uri } from "../../src/modules/network/uri.ts";
import { need } from "../lab/machine/needs.ts";

test.each([
  [{}, "ann:filed"],
  [{ use_netrc: false }, ""],
  [{ url_username: "bob", url_password: "given", force_basic_auth: true }, "bob:given"],
])("with a .netrc and %j, curl logs in as '%s'", async (given, login) => {
  need("curl");
  const home = mkdtempSync(join(tmpdir(), "runbook-netrc-"));
  writeFileSync(join(home, ".netrc"), "machine 127.0.0.1 login ann password filed\n");
  const seen: string[] = [];
  const server = createServer(({ headers }, response) => {
    seen.push(atob(headers.authorization?.replace("Basic ", "") ?? ""));
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => {
    server.close();
    rmSync(home, { recursive: true });
  });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const run = ({ script: { text } }) =>
    promisify(execFile)("sh", ["-c", text], { env: { PATH: process.env.PATH, HOME: home } });
  await uri.inspect(readArguments(uri, new Map(Object.entries({ url, ...given }))).args, { host: { run } });
  expect(seen).toEqual([login]);
});

test("a body that is too long for a line of curl's options is sent whole", async () => {
  need("curl");
  const body = `@${'é "\\\r\n'.repeat(50_000)}`;
  let received = "";
  const server = createServer(async (request, response) => {
    received = `${await buffer(request)}`;
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const given = { url: `http://127.0.0.1:${server.address().port}/`, method: "POST", body };
  const { changes } = uri.plan(readArguments(uri, new Map(Object.entries(given))).args, {});
  const shell = spawn("sh", { env: { PATH: process.env.PATH } });
  shell.stdin.end(changes[0].script.text);
  expect(await once(shell, "exit")).toEqual([0, null]);
  expect(received === body).toBe(true);
});
