import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { checkout } from "./lab.ts";
import { needLab } from "./machine/needs.ts";
import { finished } from "./machine/process.ts";

// Not through npm, whose script would rebuild the bundle under the other tests.
const demo = (...args: string[]) =>
  finished(spawn(process.execPath, ["--import", "tsx", "test/lab/demo.ts", ...args], { cwd: checkout }));

test("the demo breaks kubectl and mends it, on stand-ins that it names", async () => {
  needLab();
  const { code, stdout, stderr } = await demo("--stand-in");
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/^Stand-ins: .*kube-apiserver, kubectl/m);
  expect(stdout).toMatch(/Ready.*hold 30 connections.*runbook apply haproxy-exhaustion.*works again.*Ready/s);
  expect(stderr).toContain("Unable to connect to the server");
});

test("the demo lists its incidents when given another name", async () => {
  const { code, stderr } = await demo("haproxy");
  expect(code).toBe(1);
  expect(stderr).toMatch(/no incident "haproxy".*haproxy-exhaustion/);
});
