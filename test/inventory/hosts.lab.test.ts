import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, startLab } from "../lab/lab.ts";

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: ["ncn-m001", "ncn-w001", "ncn-w002", "ncn-w003"] });
});
afterAll(() => lab?.stop());

const hosts = (...args) => lab.runbook(["hosts", ...args]);

test("lists the nodes of /etc/hosts, a name a line or folded", async () => {
  expect(await hosts("workers", "-l", "!ncn-w002")).toMatchObject({
    code: 0,
    stdout: "ncn-w001\nncn-w003\n",
  });
  expect(await hosts("--fold")).toMatchObject({ code: 0, stdout: "ncn-m001,ncn-w[001-003]\n" });
});

test.each([
  [["ncn-w01"], 'did you mean "ncn-w001"'],
  [["--limit", ""], "--limit is empty"],
  [["masters", "--limit", "workers"], "leaves none"],
  [["-i", "/etc/passwd"], "/etc/passwd:1"],
])("%j exits 2 and lists nothing", async (args, words) => {
  expect(await hosts(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});

test("--ping says who answers, and exits 1 once a host does not", async () => {
  const reached = (range) => new RegExp(`${range}.*\\W+reached as root`);
  expect(await hosts("--ping")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(reached("w\\[001-003\\]")),
  });
  await lab.host("ncn-w003").sh("kill $(cat /run/sshd.pid); while [ -e /run/sshd.pid ]; do sleep 0.1; done");
  const { code, stdout } = await hosts("--ping", "workers");
  expect(code).toBe(1);
  expect(stdout).toMatch(reached("w\\[001-002\\]"));
  expect(stdout).toContain("ncn-w003: unreachable: connection refused");
});

test("/etc/runbook/inventory comes before /etc/hosts, and may be a folder", async () => {
  await lab.operator.write("/etc/runbook/inventory/master", "x3000c0s1b0n0\n");
  expect((await hosts("masters")).stdout).toBe("x3000c0s1b0n0\n");
});
