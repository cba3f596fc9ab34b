import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { changeSchema } from "../../src/changes/change.ts";
import { startLab } from "../lab/lab.ts";
import { Workspace } from "../runs/recovery/workspace.ts";
import { hostNames } from "../runs/tasks.ts";

let lab;
let hosts;
beforeAll(async () => {
  lab = await startLab({ hosts: hostNames(2).map((name) => ({ name, systemd: true })) });
  hosts = lab.hosts;
});
afterAll(() => lab?.stop());

const UNITS = "/etc/systemd/system";
const INSTALL = "[Install]\nWantedBy=multi-user.target\n";

/** A service that logs each start with its setting, and dies of the setting "bad". */
const serviceText = (name, more = "") => `[Unit]
StartLimitIntervalSec=0
${more}
[Service]
EnvironmentFile=/etc/${name}.conf
Environment=UNIT=old
ExecStart=/bin/sh -c 'echo "${name} $POOL" >>/srv/log; [ "$POOL" != bad ] && exec sleep 9999'
`;

let count = 0;
/** A workspace with the running services `a` and `b`, under names of its own. */
async function withServices({ b = () => "", on = [hosts[0]], stopped = [] } = {}) {
  const names = { a: `a${++count}`, b: `b${count}` };
  for (const host of on) {
    await host.write(`${UNITS}/${names.a}.service`, serviceText(names.a));
    await host.write(`${UNITS}/${names.b}.service`, serviceText(names.b, b(names.a)));
    for (const name of Object.values(names)) await host.write(`/etc/${name}.conf`, "POOL=old\n");
    const running = Object.entries(names).flatMap(([key, name]) => (stopped.includes(key) ? [] : name));
    await host.sh(`systemctl daemon-reload; systemctl start ${running.join(" ")}; sleep 0.2; : >/srv/log`);
  }
  return { at: new Workspace(lab, on), ...names };
}

/** What the process was started with, or that there is none. */
const startedWith = (host, name) =>
  host.sh(`pid=$(systemctl show -p MainPID --value ${name})
    [ $pid = 0 ] && echo stopped || tr '\\0' '\\n' </proc/$pid/environ | grep -E '^(POOL|UNIT)=' | sort | xargs`);
const AS_FOUND = "POOL=old UNIT=old";

const edit = (name, pool = "new") => ({ copy: { dest: `/etc/${name}.conf`, content: `POOL=${pool}\n` } });
const editUnit = (name) => ({
  replace: { path: `${UNITS}/${name}.service`, regexp: "=old", replace: "=new" },
});
const to = (state) => (name) => ({ service: { name, state } });
const [stop, start, restart] = ["stopped", "started", "restarted"].map(to);
const daemonReload = () => ({ systemd: { daemon_reload: true } });

async function applyAndRollBack(at, playbook, keywords = {}) {
  await at.write(playbook, keywords);
  const applied = await at.run("apply");
  expect(applied).toMatchObject({ code: 0 });
  const rolledBack = await at.run("rollback");
  expect(rolledBack).toMatchObject({ code: 0 });
  return applied.stdout;
}

describe("a rollback leaves a service on the restored files", () => {
  test.each(
    Object.entries({
      "edit, stop, start": [edit, stop, start],
      "stop, edit, start": [stop, edit, start],
      "stop, start, edit, restart": [stop, start, edit, restart],
      "edit the unit, restart, reload it, restart": [editUnit, restart, daemonReload, restart],
      "edit the unit, reload it, stop, start": [editUnit, daemonReload, stop, start],
      "break it, restart, mend it, start": [(a) => edit(a, "bad"), restart, edit, start],
    }),
  )("after: %s", async (_, tasks) => {
    const { at, a } = await withServices();
    await applyAndRollBack(
      at,
      tasks.map((task) => task(a)),
    );
    expect(await startedWith(at.host, a)).toBe(AS_FOUND);
  });

  test("and starts it once, on nothing else", async () => {
    const { at, a } = await withServices();
    await applyAndRollBack(at, [edit(a), stop(a)]);
    expect(await at.log()).toEqual([`${a} old`]);
  });

  test("though an undo line needs it before they are back", async () => {
    const { at, a } = await withServices();
    const needsIt = { command: "true", undo: `systemctl is-active ${a}` };
    await applyAndRollBack(at, [edit(a), needsIt, stop(a)]);
    expect(await at.log()).toEqual([`${a} new`, `${a} old`]);
  });

  test("though it cannot start before they are back, and they are of an earlier play", async () => {
    const { at, a } = await withServices();
    const plays = [[edit(a, "bad"), { command: "true", undo: "true" }], [stop(a)]];
    await applyAndRollBack(
      at,
      plays.map((tasks) => ({ hosts: "all", tasks })),
    );
    expect(await startedWith(at.host, a)).toBe(AS_FOUND);
  });

  test("when a second rollback restores them", async () => {
    const { at, a } = await withServices();
    await at.write([[edit(a)], [stop(a), start(a)]].map((tasks) => ({ hosts: "all", tasks })));
    await at.run("apply");
    expect((await at.run("rollback", "--to", "1")).code).toBe(0);
    expect(await startedWith(at.host, a)).toBe("POOL=new UNIT=old");
    expect((await at.run("rollback")).code).toBe(0);
    expect(await startedWith(at.host, a)).toBe(AS_FOUND);
  });

  test("once a conflict is forced, and has it running meanwhile", async () => {
    const { at, a } = await withServices();
    await at.write([edit(a), stop(a), start(a)]);
    await at.run("apply");
    await at.host.write(`/etc/${a}.conf`, "POOL=theirs\n");
    expect([(await at.run("rollback")).code, await startedWith(at.host, a)]).toEqual([
      3,
      "POOL=theirs UNIT=old",
    ]);
    expect([(await at.run("rollback", "--force")).code, await startedWith(at.host, a)]).toEqual([
      0,
      AS_FOUND,
    ]);
  });

  test("on one host of a serial play before it stops the next", async () => {
    const { at, a } = await withServices({ on: hosts });
    const stamp = "/bin/sh -c 'date +%%s%%3N >>/srv/times'";
    for (const host of hosts) {
      await host.write(
        `${UNITS}/${a}.service.d/times.conf`,
        `[Service]\nExecStartPre=${stamp}\nExecStopPost=${stamp}\n`,
      );
      await host.sh("systemctl daemon-reload");
    }
    await at.write([edit(a), stop(a), start(a)], { serial: 1 });
    await at.run("apply");
    for (const host of hosts) await host.sh(": >/srv/times");
    await at.run("rollback");
    const [first, second] = await Promise.all(hosts.map((host) => host.sh("cat /srv/times")));
    const times = `${second}\n${first}`.split("\n").map(Number);
    expect([times.length, times]).toEqual([4, times.toSorted()]);
    for (const host of hosts) expect(await startedWith(host, a)).toBe(AS_FOUND);
  });

  test.each([[stop], [restart]])("or exits 3 if it does not stay up on them", async (task) => {
    const { at, a } = await withServices();
    await at.host.write(`/etc/${a}.conf`, "POOL=bad\n");
    await at.write([edit(a), task(a)]);
    await at.run("apply");
    expect(await at.run("rollback")).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("does not stay up"),
    });
  });
});

describe("the units that systemd changes along with a service", () => {
  test.each([
    ["requires it, when it is stopped", "Requires", [], stop],
    ["is part of it, when it is stopped", "PartOf", [], stop],
    ["conflicts with it, when it is started", "Conflicts", ["a"], start],
  ])("come back: one that %s", async (_, relation, stopped, task) => {
    const { at, a, b } = await withServices({ b: (a) => `${relation}=${a}.service`, stopped });
    expect(await applyAndRollBack(at, [edit(b), task(a)])).toContain(`along with ${a}`);
    expect(await startedWith(at.host, b)).toBe(AS_FOUND);
    expect(await startedWith(at.host, a)).toBe(stopped.length > 0 ? "stopped" : AS_FOUND);
  });

  test("come back, if its restart failed and left them stopped", async () => {
    const { at, a, b } = await withServices({ b: (a) => `Requires=${a}.service\nAfter=${a}.service` });
    await at.write([{ file: { path: `/etc/${a}.conf`, state: "absent" } }, restart(a)]);
    expect((await at.run("apply")).code).toBe(1);
    expect([await startedWith(at.host, a), await startedWith(at.host, b)]).toEqual([AS_FOUND, AS_FOUND]);
  });

  test("are not on record as changed if systemd left them alone", async () => {
    const { at, a, b } = await withServices({ b: (a) => `Requires=${a}.service` });
    await at.host.write(`${UNITS}/${a}.service.d/stay.conf`, "[Unit]\nRefuseManualStop=yes\n");
    await at.host.sh("systemctl daemon-reload");
    await at.write([stop(a), restart(a)].map((task) => ({ ...task, ignore_errors: true })));
    const { events } = await at.events("apply");
    const outcomes = new Map(
      events.filter(({ type }) => type === "applied").map((one) => [one.id, one.outcome]),
    );
    const changes = events.flatMap(({ changes = [] }) => changes);
    expect(changes.map(({ id, change }) => [change.subject, outcomes.get(id)])).toEqual([
      [`service ${b}`, "not-done"],
      [`service ${a}`, "failed"],
      [`service ${b} restarts along with ${a}`, "not-done"],
      [`systemctl restart ${a}`, "failed"],
    ]);
  });

  test("stop again, if its restart pulled them in", async () => {
    const { at, a, b } = await withServices({ b: (a) => `Wants=${a}.service` });
    await at.host.sh(`systemctl stop ${a}`);
    await applyAndRollBack(at, [restart(b)]);
    expect([await startedWith(at.host, a), await startedWith(at.host, b)]).toEqual(["stopped", AS_FOUND]);
  });

  test("stay up, if systemd stops and starts them as they are needed", async () => {
    const { at, a, b } = await withServices({ b: (a) => `Requires=${a}.service` });
    await at.host.write(`${UNITS}/${a}.service.d/idle.conf`, "[Unit]\nStopWhenUnneeded=yes\n");
    await at.host.sh("systemctl daemon-reload");
    await applyAndRollBack(at, [stop(b), edit(b), start(b)]);
    expect([await startedWith(at.host, a), await startedWith(at.host, b)]).toEqual([AS_FOUND, AS_FOUND]);
  });

  test("come back, if a drop-in that the same task loads conflicts with them", async () => {
    const { at, a, b } = await withServices();
    await at.host.sh(`mkdir ${UNITS}/${a}.service.d`);
    await applyAndRollBack(at, [
      { copy: { dest: `${UNITS}/${a}.service.d/new.conf`, content: `[Unit]\nConflicts=${b}.service\n` } },
      { systemd: { name: a, state: "restarted", daemon_reload: true } },
    ]);
    expect([await startedWith(at.host, a), await startedWith(at.host, b)]).toEqual([AS_FOUND, AS_FOUND]);
  });

  test("of a socket stop again if it triggered them, and do not keep it from starting", async () => {
    const { at, a } = await withServices({ stopped: ["a"] });
    const socket = `${a}.socket`;
    await at.host.write(`${UNITS}/${socket}`, "[Socket]\nListenStream=127.0.0.1:7001\n");
    await applyAndRollBack(at, [edit(a), start(socket), { wait_for: { port: 7001 } }]);
    expect([await at.log(), await startedWith(at.host, a)]).toEqual([[`${a} new`], "stopped"]);

    await at.host.sh(`systemctl start ${socket} ${a}`);
    await applyAndRollBack(at, [stop(socket), stop(a), edit(a), start(socket), start(a)]);
    expect([await at.host.sh(`systemctl is-active ${socket}`), await startedWith(at.host, a)]).toEqual([
      "active",
      AS_FOUND,
    ]);
  });

  test("keep running, if they ran without it before", async () => {
    const { at, a, b } = await withServices({ b: (a) => `Requires=${a}.service` });
    await at.host.sh(`systemctl kill -s KILL ${a}; while systemctl is-active -q ${a}; do :; done`);
    await applyAndRollBack(at, [start(a)]);
    expect([await startedWith(at.host, a), await startedWith(at.host, b)]).toEqual(["stopped", AS_FOUND]);
  });
});

test("a stopped service that failed to start is not left marked as failed", async () => {
  const { at, a } = await withServices({ stopped: ["a"] });
  await at.host.sh(`rm /etc/${a}.conf`);
  await at.write([start(a)]);
  expect((await at.run("apply")).code).toBe(1);
  expect((await at.host.run(`systemctl is-active ${a}`)).stdout.trim()).toBe("inactive");
});

test("a run that stopped a service waits for a later one that started it on its own files", async () => {
  const { at, a } = await withServices();
  const runs = [];
  for (const tasks of [[stop(a)], [edit(a), start(a)]])
    runs.push((await (await at.write(tasks)).events("apply")).summary.run);
  const codes = [];
  for (const run of [...runs, runs[0]]) codes.push((await at.run("rollback", run)).code);
  expect([codes, await startedWith(at.host, a)]).toEqual([[3, 0, 0], AS_FOUND]);
});

test("the rollback of an edit that a later run restarted on exits 3 until the service starts again", async () => {
  const { at, a } = await withServices();
  const { run } = (await (await at.write([edit(a)])).events("apply")).summary;
  await (await at.write([restart(a)])).run("apply");
  expect(await at.run("rollback", run)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining(`reloaded service ${a}`),
  });
  await at.host.sh(`systemctl restart ${a}`);
  expect([(await at.run("rollback", run)).code, await startedWith(at.host, a)]).toEqual([0, AS_FOUND]);
});

test("the dependents of a service that the first release stopped are listed if they do not run", async () => {
  const { at, a, b } = await withServices({ b: (a) => `Requires=${a}.service` });
  await at.host.write(`${UNITS}/far.service`, serviceText("far", `PartOf=${b}.service`));
  await at.host.write(
    `${UNITS}/chore.service`,
    `[Unit]\nRequires=${a}.service\n[Service]\nType=oneshot\nExecStart=/bin/true\n`,
  );
  const { stoppedDependents } = changeSchema.parse({
    ...{ kind: "setting", subject: `service ${a}`, from: "started", to: "stopped", read: { text: "" } },
    restore: { text: `systemctl reset-failed -- ${a} 2>/dev/null; systemctl  start -- ${a}` },
  });
  await at.host.sh(`systemctl stop ${a}; systemctl start ${a}`);
  expect((await at.host.run(stoppedDependents.text)).stdout).toBe(`${b}.service\nfar.service\n`);
});

test("a transient service is made again as it was, or the rollback says that another runs in its place", async () => {
  const { at } = await withServices();
  const look = () =>
    at.host.sh(`cd /proc/$(systemctl show -p MainPID --value brief); tr '\\0' '\\n' <cmdline; tr '\\0' '\\n' <environ | grep ^WORD=
      systemctl show -p Transient,CPUWeight brief; ls /run/systemd/transient`);
  await at.host.sh(`systemd-run -q --unit brief -E 'WORD=two words' sh -c 'sleep 9999; echo "$1" 9%' ';' 'a\\$b'
    systemctl set-property brief CPUWeight=20`);
  const before = await look();
  await applyAndRollBack(at, [stop("brief")]);
  expect(await look()).toBe(before);

  await at.write([stop("brief"), { command: "systemd-run --unit brief sleep 5555", undo: "true" }]);
  await at.run("apply");
  expect(await at.run("rollback")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("is not defined as it was"),
  });
});

test("the stop of a transient timer and the start of a job are marked as not to be undone", async () => {
  const { at } = await withServices();
  await at.host.sh("systemd-run -q --unit once --on-active=1h sleep 9999");
  await at.host.write(`${UNITS}/job.service`, "[Service]\nType=oneshot\nExecStart=/bin/true\n");
  await at.write([stop("once.timer"), start("job")]);
  const { stdout } = await at.run("apply", "--dry-run");
  for (const unit of ["once.timer", "job"])
    expect(stdout).toMatch(new RegExp(`service ${unit} .*cannot be undone`));
});

test("links that cannot be read are not taken for none", async () => {
  const { at, a } = await withServices();
  await at.host.write(`${UNITS}/${a}.service`, serviceText(a) + INSTALL);
  await (await at.write([{ service: { name: a, enabled: true } }])).run("apply");
  await at.host.write("/usr/local/sbin/readlink", "#!/bin/sh\nexit 1\n", 0o755);
  const blind = await at.run("rollback").finally(() => at.host.sh("rm /usr/local/sbin/readlink"));
  expect([blind.code, (await at.run("rollback")).code]).toEqual([3, 0]);
  expect((await at.host.run(`systemctl is-enabled ${a}`)).stdout.trim()).toBe("disabled");
});

test("a rollback puts back the very links behind each unit", async () => {
  const host = hosts[1];
  const plain = "[Service]\nExecStart=/bin/sleep 9999\n";
  const files = {
    "/opt/linked.service": plain + INSTALL,
    "/opt/enabled.service": plain + INSTALL,
    ...Object.fromEntries(
      Object.entries({
        wanted: INSTALL,
        aliased: `${INSTALL}Alias=nick.service\nAlso=partner.service\n`,
        partner: INSTALL,
        indirect: "[Install]\nAlso=partner.service\n",
        "many@": INSTALL,
        emptied: INSTALL,
        both: INSTALL,
        paused: INSTALL,
      }).map(([name, install]) => [`/usr/lib/systemd/system/${name}.service`, plain + install]),
    ),
    [`${UNITS}/emptied.service`]: "",
  };
  for (const [path, text] of Object.entries(files)) await host.write(path, text);
  await host.sh(`systemctl link /opt/linked.service; systemctl enable /opt/enabled.service many@one many@two both
    systemctl add-wants basic.target wanted partner; systemctl add-requires basic.target many@one
    systemctl mask --runtime paused`);
  const links = () => host.sh(`find ${UNITS} /run/systemd/system -printf '%p %y %l\\n' | sort`);
  const before = await links();
  const tasks = [
    ...["linked", "indirect", "aliased"].map((name) => ({ name, enabled: true })),
    ...["wanted", "enabled", "many@one", "aliased"].map((name) => ({ name, enabled: false })),
    ...["emptied", "paused"].map((name) => ({ name, masked: false, enabled: true })),
    { name: "both", masked: true, enabled: false },
  ];
  const at = new Workspace(lab, [host]);
  await at.write(tasks.map((systemd) => ({ systemd })));
  expect((await at.events("apply")).statuses).toEqual(tasks.map(() => "changed"));
  expect(await at.run("rollback")).toMatchObject({ code: 0 });
  expect(await links()).toBe(before);
});

test("a rollback puts back the parameters that the kernel changed along with one", async () => {
  const [host] = hosts;
  await host.sh("cd /proc/sys/net/ipv4/conf; echo 0 >all/accept_redirects; echo 1 >lo/forwarding");
  const parameters = () => host.sh("grep -r . /proc/sys/net/ipv4/conf");
  const before = await parameters();
  await applyAndRollBack(new Workspace(lab, [host]), [{ sysctl: { name: "net.ipv4.ip_forward", value: 1 } }]);
  expect(await parameters()).toBe(before);
});

test("no rollback brings back a change to a file that two runs reached by different paths", async () => {
  const [host] = hosts;
  await host.sh("mkdir /srv/real; ln -s real /srv/link; printf 100 >/srv/real/limit");
  const at = new Workspace(lab, [host]);
  const runs = [];
  for (const [folder, content] of Object.entries({ link: "500", real: "100" })) {
    await at.write([{ copy: { dest: `/srv/${folder}/limit`, content } }]);
    runs.push((await at.events("apply")).summary.run);
  }
  for (const run of runs) expect(await at.run("rollback", run)).toMatchObject({ code: 0 });
  expect(await host.read("/srv/real/limit")).toBe("100");
});

test("a service that kept failing before the run may do so again after its rollback", async () => {
  const [host] = hosts;
  const more = "ExecStartPre=/bin/grep -q new /etc/looping.conf\nRestart=always\nRestartSec=1\n";
  await host.write(`${UNITS}/looping.service`, serviceText("looping") + more);
  await host.write("/etc/looping.conf", "POOL=old\n");
  await host.run("systemctl start looping");
  const state = () => host.sh("systemctl show -p ActiveState --value looping");
  expect(await state()).toBe("activating");
  await applyAndRollBack(new Workspace(lab, [host]), [edit("looping"), restart("looping")]);
  expect(await state()).toBe("activating");
});
