import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { keys, type Lab, startLab, until } from "../../lab/lab.ts";
import { packageHost, setUpPackages } from "../../lab/packages/hosts.ts";
import { benchFor } from "./bench.ts";

const MANAGERS = ["apt", "zypper", "dnf"] as const;

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: MANAGERS.map((name) => packageHost(name, [name])) });
  await Promise.all(lab.hosts.map(setUpPackages));
});
afterAll(() => lab?.stop());

describe.each(MANAGERS)("%s", (manager) => {
  let bench: ReturnType<typeof benchFor>;
  let empty: string;
  beforeEach(async () => {
    bench = benchFor(lab, manager);
    await bench.reset();
    empty = await bench.state();
  });

  const apply = async (args: object, exitCode = 0, ...flags: string[]) =>
    bench.runbook([...(await bench.write(bench.task(args))), "--yes", ...flags], exitCode);
  const rollBack = (exitCode = 0, ...flags: string[]) =>
    bench.runbook(["rollback", "--yes", ...flags], exitCode);
  const untilWaiting = () =>
    until(async () => (await bench.host.run("test -e /run/waiting")).code === 0, "the script");
  const loose = (name: string) => `/srv/packages/${manager === "apt" ? "deb" : "rpm"}/loose/${name}*`;
  const installLoose = (name: string) =>
    bench.host.sh(`${manager === "apt" ? "dpkg" : "rpm"} -i ${loose(name)} 2>&1`);

  async function startWaiting() {
    const run = lab.startRunbook([...(await bench.write(bench.task({ name: "waits" }))), "--yes"], {
      env: bench.env,
    });
    await untilWaiting();
    run.kill("SIGKILL");
    await run.done;
  }

  test.each(["fails-early", "fails-late"])(
    "fails with the script of %s, and takes back what came",
    async (name) => {
      expect(await apply({ name }, 1)).toMatch(/script/);
      expect(await bench.state()).toBe(empty);
    },
  );

  test("does not pass on a resume for a package whose script failed", async () => {
    const plays = [{ hosts: "all", on_failure: "keep", tasks: [bench.task({ name: "fails-late" })] }];
    await lab.operator.write("/root/kept.yaml", JSON.stringify(plays));
    await bench.runbook(["apply", "/root/kept.yaml", "-i", `${manager},`, "--yes"], 1);
    expect(await bench.runbook(["resume", "--yes"], 1)).toContain("script");
    await bench.host.sh("touch /run/mended");
    await bench.runbook(["resume", "--yes"]);
  });

  test("fails while another program holds the lock, and changes nothing", async () => {
    const other = bench.install("waits");
    await untilWaiting();
    const said = await apply({ name: "tool", ...(manager !== "zypper" && { lock_timeout: 1 }) }, 1);
    await bench.host.sh("touch /run/go");
    await other;
    expect(said).toMatch(/lock/i);
    expect(await bench.state()).not.toContain("tool");
  });

  test("is resumed after the runner was killed in the transaction", async () => {
    await startWaiting();
    await bench.host.sh("touch /run/go");
    await bench.runbook(["resume", "--yes"]);
    expect(await bench.state()).toContain("waits 1.0");
    await rollBack();
    expect(await bench.state()).toBe(empty);
  });

  test("does not call a transaction done that a restart cut short, and takes it back", async () => {
    await startWaiting();
    await bench.host.reboot();
    await bench.host.sh("set-up-packages serve");
    expect(await bench.runbook(["resume", "--yes"], 1)).toContain("was cut short");
    expect(await bench.state()).toBe(empty);
  });

  test("asks again if the host has changed while it asked", async () => {
    const terminal = lab.runbookInTerminal(await bench.write(bench.task({ name: "demo" })), {
      env: bench.env,
      rows: 60,
    });
    await terminal.waitFor("Go ahead?", 15000);
    await bench.install("demo-lib");
    const before = await bench.state();
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(/This is the new plan.*Go ahead\?/s, 15000);
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor("Done", 15000);
    expect(await terminal.exited).toBe(0);
    expect(await bench.state()).toContain("demo 2.0");
    await rollBack();
    expect(await bench.state()).toBe(before);
  });

  test("leaves a package that somebody has changed since, unless forced", async () => {
    await apply({ name: "demo" });
    await bench.install(bench.versioned("demo", "1.0"));
    const changed = await bench.state();
    expect(await rollBack(3)).toContain("demo is now 1.0-1");
    expect(await bench.state()).toBe(changed);
    await rollBack(0, "--force");
    expect(await bench.state()).toBe(empty);
  });

  test("never removes a package that somebody has installed on top", async () => {
    await apply({ name: "demo" });
    await installLoose("single");
    const changed = await bench.state();
    expect(await rollBack(3, "--force")).toContain("single");
    expect(await bench.state()).toBe(changed);
  });

  test("keeps a file that was there before its package", async () => {
    await bench.host.sh("echo mine >/etc/demo.conf");
    const before = await bench.state();
    await apply({ name: "demo" });
    await rollBack();
    expect(await bench.state()).toBe(before);
  });

  test("says beforehand that the old version is gone", async () => {
    await installLoose("orphan");
    expect(await apply({ name: "orphan", state: "latest" }, 0, "--dry-run")).toMatch(
      /no repository.* has orphan 1\.0-1/,
    );
  });

  test("does not claim an undo whose old version has gone since", async () => {
    await bench.install(bench.versioned("demo", "1.0"));
    await apply({ name: "demo", state: "latest" });
    await bench.host.sh("rm -f /srv/packages/*/repo/demo[-_]1.0* /var/cache/apt/archives/*.deb");
    await rollBack(3);
    expect(await bench.state()).toContain("demo 2.0");
  });

  test("lists a package once in a dry run, and does not guess at one that it would have changed", async () => {
    const tasks = [{ name: "demo" }, { name: ["demo", "extra"] }, { name: "demo", state: "absent" }].map(
      bench.task,
    );
    const plan = await bench.runbook([...(await bench.write(...tasks)), "--dry-run"]);
    expect(plan.split("+demo-lib")).toHaveLength(2);
    // dnf takes the package that makes it obsolete.
    expect(plan).toContain(manager === "dnf" ? "+successor" : "+extra");
    expect(plan).toContain("depends on an earlier change to the package demo");
  });
});

test("apt says that a purge loses edits, and its rollback does not call them restored", async () => {
  const { reset, install, host, write, task, runbook, state } = benchFor(lab, "apt");
  await reset();
  await install("demo");
  await host.sh("echo mine >>/etc/demo.conf");
  const apply = await write(task({ name: "demo", state: "absent", purge: true }));
  expect(await runbook([...apply, "--dry-run"])).toContain(
    "cannot take back the loss of the edits to /etc/demo.conf",
  );
  await runbook([...apply, "--yes"]);
  expect(await runbook(["rollback", "--yes"], 3)).toContain("the edits to /etc/demo.conf are gone");
  expect(await state()).toContain("demo 2.0-1 install ok installed");
});

test("apt does not take a half-configured package for installed", async () => {
  const { reset, install, host, write, task, runbook, state } = benchFor(lab, "apt");
  await reset();
  await expect(install("fails-late")).rejects.toThrow();
  const apply = [...(await write(task({ name: "fails-late" }))), "--yes"];
  await runbook(apply, 1);
  await host.sh("touch /run/mended");
  expect(await runbook(apply)).toContain("configure fails-late");
  expect(await state()).toContain("fails-late 1.0-1 install ok installed");
});

test("apt fails when a repository cannot be reached, though apt-get exits with 0", async () => {
  const { reset, host, write, task, runbook } = benchFor(lab, "apt");
  await reset();
  await host.sh("echo 'deb http://127.0.0.1:9/none ./' >>/etc/apt/sources.list");
  const apply = await write(task({ update_cache: true, update_cache_retries: 1 }));
  expect(await runbook([...apply, "--yes"], 1)).toContain("Failed to fetch");
});

test("zypper's undo does not move an old edit over a file that was written since", async () => {
  const { reset, install, host, write, task, runbook } = benchFor(lab, "zypper");
  await reset();
  await install("demo");
  await host.sh("echo mine >/etc/demo.conf");
  await runbook([...(await write(task({ name: "demo", state: "absent" }))), "--yes"]);
  await host.sh("echo theirs >/etc/demo.conf");
  expect(await runbook(["rollback", "--yes"], 3)).toContain("/etc/demo.conf has been written since");
  expect(await runbook(["rollback", "--yes", "--force"])).toContain("/etc/demo.conf.runbook-");
  expect(await host.sh("cat /etc/demo.conf /etc/demo.conf.runbook-*")).toBe("mine\ntheirs");
});

test("dnf does not call a package absent when it could not look", async () => {
  const { host, reset, runbook, write, task } = benchFor(lab, "dnf");
  await reset();
  await host.sh(
    `printf '#!/bin/sh\\necho no database >&2; exit 1\\n' >/usr/local/bin/dnf; chmod +x /usr/local/bin/dnf`,
  );
  onTestFinished(() => host.sh("rm /usr/local/bin/dnf"));
  const remove = task({ name: "demo >= 1.0", state: "absent" });
  expect(await runbook([...(await write(remove)), "--yes"], 1)).toContain("no database");
});

test.each(["zypper", "dnf"] as const)(
  "%s warns in a new run of a package whose script failed",
  async (manager) => {
    const { reset, install, host, write, task, runbook } = benchFor(lab, manager);
    await reset();
    await install("fails-late");
    const apply = [...(await write(task({ name: "fails-late" }))), "--yes"];
    expect(await runbook(apply)).toContain("The %post script of fails-late 1.0-1 failed");
    await host.sh(
      `touch /run/mended; ${manager === "dnf" ? "dnf -qy reinstall" : "zypper -qn install -f"} fails-late 2>&1`,
    );
    expect(await runbook(apply)).not.toContain("%post");
  },
);
