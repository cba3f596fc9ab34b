import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type LabHost, until } from "../lab/lab.ts";
import { type Site, startSite } from "../lab/site/start.ts";
import { gauges, holdLock, jsonLines, runsOn } from "../runs/history.ts";

const MIN_AGE = 4;
const AWKWARD = `two  words "double" 'single' 100% %h %% $HOME \${HOME} $$ \\n \\% ; \`id\` é\ttab\nline`;
const NOTE = `- hosts: localhost
  tasks:
    - copy: { dest: "{{ to }}", content: "{{ text }}" }
`;
const FIX = `[{ hosts: ncn-w001, temporary: { for: 1h }, tasks: ["file": "path={{ folder }} state=directory"] }]`;
const CHECKED_FIX = `inputs: { folder: {}, token: { secret: true } }
plays:
  - hosts: ncn-w001
    temporary: { for: 1h, check: [assert: { that: token | length > 0 }] }
    tasks: [file: { path: "{{ folder }}", state: directory }]
`;
const ANN = { user: "ann", cwd: "/home/ann", env: { HOME: "/home/ann", XDG_RUNTIME_DIR: "/run/ann" } };
const USER_MANAGER = `[Service]
Type=notify
User=ann
Delegate=yes
RuntimeDirectory=ann
Environment=XDG_RUNTIME_DIR=/run/ann
ExecStart=/lib/systemd/systemd --user
`;

let site: Site;
let master: LabHost;
let operator: LabHost;
let underCron: ReturnType<typeof keepLeaking>;

async function runbook(on: LabHost, args: string[], exitCode = 0, options = {}) {
  const { code, stdout, stderr } = await site.lab.runbook(args, { on, ...options });
  expect(code, stdout + stderr).toBe(exitCode);
  return stdout + stderr;
}

const listed = async (on: LabHost, name: string) =>
  jsonLines(await runbook(on, ["schedule", "list", "--json"])).find((row) => row.name === name);
const cleanUp = (host: LabHost) => [
  "kubectl-cleanup",
  "-i",
  "site.yml",
  "-l",
  host.name,
  "-e",
  `min_age=${MIN_AGE}`,
];
const note = [
  "--name",
  "note",
  "/srv/a note%.yaml",
  "-e",
  JSON.stringify({ to: "/home/ann/note", text: AWKWARD }, null, 1),
];
const noteOn = (host: LabHost) =>
  until(() => host.read("/home/ann/note").catch(() => ""), "the note", { timeout: 130_000, every: 500 });

/** Leaks until `rounds` clean-ups have been seen. Gives how old the killed can have been, and how many outlived each. */
async function keepLeaking(host: LabHost, rounds: number) {
  const born = new Map<number, number>();
  const seen = { ages: [] as number[], spared: [] as number[] };
  while (seen.spared.length < rounds) {
    const before = Date.now();
    await site.leak(1, [host]);
    const alive = await site.leaked(host);
    const dead = [...born].filter(([pid]) => !alive.includes(pid));
    if (dead.length > 0) seen.spared.push(born.size - dead.length);
    for (const [pid, since] of dead) {
      seen.ages.push((Date.now() - since) / 1000);
      born.delete(pid);
    }
    for (const pid of alive) if (!born.has(pid)) born.set(pid, before);
    await sleep(700);
  }
  return seen;
}

beforeAll(async () => {
  site = await startSite({
    masters: 1,
    workers: 1,
    storage: 0,
    apiservers: 0,
    maxconn: 500,
    operator: { packages: { debian: ["cron"] } },
    files: { "/srv/a note%.yaml": NOTE, "/etc/systemd/system/ann.service": USER_MANAGER },
    customise: (node) => ({ ...node, node: node.name === "ncn-m001" }),
  });
  [master] = site.masters;
  ({ operator } = site.lab);
  const [worker = master] = site.workers;
  await master.sh("useradd -m ann; systemctl start ann");
  await operator.sh(`useradd -m -p '*' ann
    install -d -m 1730 -g crontab /var/spool/cron/crontabs
    chgrp crontab /usr/bin/crontab; chmod 2755 /usr/bin/crontab; mkdir -p /etc/cron.d
    printf '# caf\\351\\n5 4 * * * true\\n' | crontab -u ann -`);

  // cron's minute passes while the timers are tested.
  underCron = keepLeaking(worker, 1);
  underCron.catch(() => {});
  const everyMinute = ["schedule", "add", "--cron", "--every", "1m"];
  expect(await runbook(operator, [...everyMinute, ...cleanUp(worker)], 0, { cwd: "/root" })).toContain(
    "no cron daemon",
  );
  await runbook(operator, [...everyMinute, ...note], 0, ANN);
  await until(async () => (await site.leaked(worker)).length > MIN_AGE, "an old process");
  await operator.sh("cron");
});
afterAll(() => site?.stop());

describe("a systemd timer on a master", () => {
  const unit = "runbook-kubectl-cleanup";
  const traces = async () =>
    Object.keys(await master.snapshot()).filter((path) => /runbook-kubectl|\.prom$/.test(path));
  const units = () => master.sh("systemctl list-units --all --no-legend 'runbook-*'");

  test("cleans up a leak that keeps coming, and spares the young processes", async () => {
    const add = ["schedule", "add", ...cleanUp(master), "--every", "3s", "--metrics-file", "m.prom"];
    expect(await runbook(master, add, 0, { cwd: "/root" })).toContain("Scheduled kubectl-cleanup: every 3s");
    const { ages, spared } = await keepLeaking(master, 2);
    expect(Math.min(...ages)).toBeGreaterThanOrEqual(MIN_AGE);
    expect(Math.max(...spared)).toBeGreaterThan(0);
    expect(await runsOn(master)).toContainEqual(
      expect.objectContaining({ schedule: "kubectl-cleanup", ending: "done", changedHosts: 1 }),
    );
    expect(gauges(await master.read("/root/m.prom")).last_success_timestamp_seconds).toBeGreaterThan(0);
  });

  test("has units that systemd-analyze accepts, and is listed with its last result", async () => {
    expect(await master.run(`systemd-analyze verify /etc/systemd/system/${unit}.*`)).toEqual({
      code: 0,
      stdout: "",
      stderr: "",
    });
    const row = await listed(master, "kubectl-cleanup");
    expect(row).toMatchObject({
      scheduler: "systemd",
      runs: "kubectl-cleanup",
      when: { every: 3 },
      last: { exitCode: 0 },
    });
    expect(row.trouble).toBeUndefined();
  });

  test("steps aside at another run's lock, and leaves no failed unit", async () => {
    const letGo = await holdLock(site.lab, master);
    await until(
      async () => (await runsOn(master)).filter(({ ending }) => ending === "held").length > 1,
      "runs that step aside",
      { every: 1000 },
    );
    expect(await master.sh(`journalctl -u ${unit} -o cat`)).toMatch(
      /^(?!.*Failed with result).*Stepped aside/s,
    );
    await letGo();
  });

  test("refuses a second of its name, and leaves nothing when it is removed", async () => {
    const again = ["schedule", "add", ...cleanUp(master), "--every", "1h"];
    expect(await runbook(master, again, 2, { cwd: "/root" })).toContain("already");
    expect(await traces()).toContain(`/etc/systemd/system/timers.target.wants/${unit}.timer`);
    await runbook(master, ["schedule", "remove", "kubectl-cleanup"]);
    expect(await traces()).toEqual([]);
    expect(await units()).toBe("");
  });

  test("is not added if only the operator's agent can reach the hosts", async () => {
    const add = `runbook schedule add kubectl-cleanup -i ${site.inventory} -l masters --every 1d`;
    const { code, stdout, stderr } =
      await master.run(`eval "$(ssh-agent)" >/dev/null; trap 'ssh-agent -k' EXIT
      ssh-add -q; mv ~/.ssh/id_rsa ~/key; runbook hosts -i ${site.inventory} --ping masters && ${add}`);
    expect(stdout).toContain("reached as root");
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringMatching(/ncn-m001.*nothing was scheduled/s),
    });
    expect(await traces()).toEqual([]);
    await master.sh(`cd; ${add} --private-key key; systemctl start ${unit}; cp -p key .ssh/id_rsa`);
  });

  test("shows its next run, and a run that could not start as its last result", async () => {
    await master.run(`mv ${site.inventory} /tmp/; systemctl start ${unit}; mv /tmp/site.yml /root/`);
    expect(await runbook(master, ["schedule", "list"])).toMatch(
      / 00:\d\d UTC +could not start.*journalctl -u/s,
    );
    await runbook(master, ["schedule", "remove", "kubectl-cleanup"]);
    expect(await units()).toBe("");
  });

  test("runs expire", async () => {
    await master.write(
      "/tmp/fix.yaml",
      "[{ hosts: localhost, temporary: { for: 1 }, tasks: [file: path=/srv/for-now state=directory] }]",
    );
    await master.sh("runbook apply /tmp/fix.yaml --yes; test -d /srv/for-now");
    await runbook(master, ["schedule", "add", "--expire", "--calendar", "*:*:0/2"]);
    await until(async () => (await master.run("test -d /srv/for-now")).code === 1, "the fix to go");
    await runbook(master, ["schedule", "remove", "expire"]);
  });
});

test("a user's timer gets its arguments as they were typed", async () => {
  expect(await runbook(master, ["schedule", "add", "--every", "2s", ...note], 0, ANN)).toContain(
    "loginctl enable-linger ann",
  );
  expect(await noteOn(master)).toBe(AWKWARD);
  const verify = "systemd-analyze --user verify .config/systemd/user/runbook-note.*";
  expect(
    await master.run(verify, { ...ANN, env: { ...ANN.env, XDG_RUNTIME_DIR: "/home/ann" } }),
  ).toMatchObject({ code: 0, stderr: "" });
  await runbook(master, ["schedule", "remove", "note"], 0, ANN);
  expect(await master.sh("find .config -name '*runbook*'", ANN)).toBe("");
});

test("a timer for an interval that does not fit the clock has a next run, until it is stopped", async () => {
  await runbook(master, ["schedule", "add", "--expire", "--every", "7m"]);
  const minutes = (Date.parse((await listed(master, "expire")).next) - Date.now()) / 60_000;
  expect(minutes).toBeGreaterThan(5);
  expect(minutes).toBeLessThan(7.1);
  await master.sh("systemctl stop runbook-expire.timer");
  expect((await listed(master, "expire")).trouble).toContain("systemctl enable --now runbook-expire.timer");
});

test("a unit that is not ours is neither replaced nor removed", async () => {
  await master.write("/etc/systemd/system/runbook-theirs.service", "[Service]\n");
  await runbook(master, ["schedule", "add", "--expire", "--every", "1h", "--name", "theirs"], 2);
  await runbook(master, ["schedule", "remove", "theirs"], 2);
  expect(await master.read("/etc/systemd/system/runbook-theirs.service")).toBe("[Service]\n");
});

describe("cron", () => {
  test("is suggested where there is no systemd", async () => {
    expect(await runbook(operator, ["schedule", "add", "--expire", "--every", "1h"], 2)).toContain("--cron");
  });

  test("cleans up a leak that keeps coming, and spares the young processes", async () => {
    const { ages, spared } = await underCron;
    expect(Math.min(...ages)).toBeGreaterThanOrEqual(MIN_AGE);
    expect(spared[0]).toBeGreaterThan(0);
    const { log } = await listed(operator, "kubectl-cleanup");
    await until(async () => (await operator.sh(log)).includes("Done: 1 host changed"), "the run's end");
    const row = await listed(operator, "kubectl-cleanup");
    expect(Date.parse(row.next) - Date.now()).toBeLessThan(60_000);
    expect(row.trouble).toBeUndefined();
    await until(
      async () => (await listed(operator, "kubectl-cleanup")).last?.ending === "done",
      "its result",
    );
  });

  test("leaves nothing when it is removed", async () => {
    await runbook(operator, ["schedule", "remove", "kubectl-cleanup"]);
    const paths = Object.keys(await operator.snapshot());
    expect(paths.filter((path) => /^\/etc\/.*runbook|^\/root\/.*schedules/.test(path))).toEqual([]);
  });

  test("gives a user's job its arguments as they were typed, and the rest of the crontab stays", async () => {
    expect(await noteOn(operator)).toBe(AWKWARD);
    await runbook(operator, ["schedule", "remove", "note"], 0, ANN);
    const bytes = await operator.sh("crontab -l -u ann | base64");
    expect(Buffer.from(bytes, "base64").toString("latin1")).toBe("# caf\xe9\n5 4 * * * true\n");
  });
});

describe("what ends a temporary fix", () => {
  const unit = "/etc/systemd/system/runbook-expire.service";
  const keepers = ["-i", "/srv/keepers.ini"];
  const fix = ["apply", "/srv/fix.yaml", ...keepers];
  // On a busy machine, a keeper that is alive may be slow.
  const env = { RUNBOOK_KEEPER_TIMEOUT: "20s" };
  let worker: LabHost;
  let fixes = 0;
  const anew = () => ["-e", `folder=/srv/fix-${++fixes}`];

  async function expiryOf(on: LabHost, ...args: string[]) {
    const { code, stdout, stderr } = await site.lab.runbook([...args, "--yes", "--json"], { on, env });
    const last = jsonLines(stdout).at(-1);
    expect([code, last?.type], stdout + stderr).toEqual([0, "summary"]);
    return last.expiry;
  }
  const reasons = ({ passedOver }) =>
    Object.fromEntries(passedOver.map(({ name, machine, reason }) => [`${name} ${machine}`, reason]));

  beforeAll(async () => {
    [worker] = site.workers;
    await master.run("runbook schedule remove expire");
    for (const host of [master, operator]) {
      await host.write("/srv/keepers.ini", "[runbook_history]\nncn-m001\nncn-w001\n");
      await host.write("/srv/fix.yaml", FIX);
    }
  });

  test("is offered at a terminal, added and read back", async () => {
    const terminal = site.lab.runbookInTerminal([...fix, ...anew()], { on: master, columns: 160, env });
    await terminal.waitFor("Go ahead?");
    terminal.type("y\r");
    await terminal.waitFor("Add that schedule");
    expect(terminal.text()).toMatch(
      /There is no schedule that will end it.*runbook schedule add --expire --every 15m -i .srv.keepers.ini/s,
    );
    terminal.type("y\r");
    expect(await terminal.exited).toBe(0);
    expect(terminal.text()).toContain("The schedule expire on ncn-m001 will end it.");
    expect(await master.sh("systemctl is-active runbook-expire.timer")).toContain("active");
  });

  test("is listed once on its keeper, and read where runbook is not installed", async () => {
    const text = (await master.read(unit)).replace('{"every":900}', '{"calendar":"\\u001b[2J$(id)"}');
    await worker.write(unit, text);
    for (const on of [master, operator]) {
      const rows = jsonLines(await runbook(on, ["schedule", "list", "--json", ...keepers, "-T", "10"]));
      expect(rows.filter(({ name }) => name === "expire")).toMatchObject([
        { machine: "ncn-m001", here: on === master, next: expect.any(String) },
        { machine: "ncn-w001", here: false, trouble: expect.stringMatching(/program .* is missing/) },
      ]);
    }
    expect(await runbook(operator, ["schedule", "list", ...keepers, "-T", "10"])).toMatch(
      /expire +ncn-w001 +expire +\\x1b\[2J\$\(id\)/,
    );
    expect(await runbook(operator, ["schedule", "list", ...keepers, "--local"])).not.toContain("ncn-w001");
  });

  test("is a keeper's schedule, if it has the secret that the run needs", async () => {
    expect(await expiryOf(operator, ...fix, ...anew())).toMatchObject({
      status: "scheduled",
      schedules: [{ name: "expire", machine: "ncn-m001" }],
      unasked: [],
    });
    await master.sh(`cd /srv; echo 'token: swordfish' >right.yaml; echo 'token: herring' >wrong.yaml
      for name in right wrong; do
        runbook schedule add --expire --every 1d --no-ping --name $name -e @$name.yaml -i keepers.ini
      done
      runbook schedule add --expire --every 1d --no-ping --name alone -i keepers.ini --local
      runbook schedule add --expire --every 1d --no-ping --name anns -i keepers.ini -u ann`);
    await operator.write("/srv/checked.yaml", CHECKED_FIX);
    const checked = ["apply", "/srv/checked.yaml", ...keepers, ...anew(), "-e", "token=swordfish"];
    const expiry = await expiryOf(operator, ...checked);
    expect(expiry.schedules.map(({ name }) => name)).toEqual(["right"]);
    expect(reasons(expiry)).toMatchObject({
      "expire ncn-m001": 'it is not given the secret "token"',
      "wrong ncn-m001": expect.stringContaining("another value"),
      "alone ncn-m001": expect.stringContaining("--local"),
      "anns ncn-m001": "it covers the runs of ann, and not of root",
    });
  });

  test("and that schedule does end a fix that another machine made", async () => {
    await operator.write("/srv/brief.yaml", FIX.replace("1h", "1"));
    const brief = ["apply", "/srv/brief.yaml", ...keepers, "-e", "folder=/srv/brief"];
    expect((await expiryOf(operator, ...brief)).schedules).toContainEqual(
      expect.objectContaining({ name: "expire", machine: "ncn-m001" }),
    );
    await worker.sh("test -d /srv/brief");
    await until(async () => {
      await master.run("systemctl start runbook-expire.service");
      return (await worker.run("test -d /srv/brief")).code === 1;
    }, "the fix to go");
  });

  test("is none that is stopped, edited or over too soon, and then the command that is given works", async () => {
    await master.sh(`systemctl stop runbook-right.timer; rm /srv/wrong.yaml
      runbook schedule add --expire --no-ping --name once --calendar "$(date -d '10 minutes' '+%F %R')"
      mkdir ${unit}.d; { echo '[Service]'; echo ExecStart=
        sed -n '/^ExecStart/s/ expire / expire 20200101-0000 /p' ${unit}; } >${unit}.d/one.conf
      systemctl daemon-reload`);
    const expiry = await expiryOf(operator, ...fix, ...anew());
    expect(expiry).toMatchObject({ status: "none", schedules: [] });
    expect(reasons(expiry)).toMatchObject({
      "expire ncn-m001": "it is only for the run 20200101-0000",
      "once ncn-m001": "it does not run again once the fix is due",
      "right ncn-m001": expect.stringContaining("stopped or disabled"),
      "wrong ncn-m001": expect.stringContaining("/srv/wrong.yaml"),
    });
    await operator.sh(`${expiry.command} --no-ping`);
    expect(await expiryOf(operator, "resume")).toMatchObject({
      schedules: [{ name: "expire", machine: "operator", scheduler: "cron" }],
    });
  });

  test("is not said to be missing if a keeper cannot be asked", async () => {
    await operator.sh("sed -i 's/^/#/' /etc/cron.d/runbook-expire");
    await master.cutLink();
    const [applied, list] = await Promise.all([
      runbook(operator, [...fix, ...anew(), "--yes"]),
      runbook(operator, ["schedule", "list", ...keepers]),
    ]).finally(() => master.restoreLink());
    expect(applied).toMatch(/not known whether a schedule.*cron entry is gone.*Could not ask ncn-m001/s);
    expect(applied).toContain("--name expire-2");
    expect(applied).not.toContain("There is no schedule");
    expect(list).toContain("Could not ask ncn-m001");
    await runbook(operator, ["schedule", "remove", "expire"]);
  });
});
