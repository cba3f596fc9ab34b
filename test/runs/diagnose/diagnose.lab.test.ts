import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { keys, type Lab, startLab, until } from "../../lab/lab.ts";

const incident = (symptom: string, tasks: unknown[], rest = {}, hosts = "web") => ({
  symptoms: [symptom],
  detect: [{ hosts, tasks }],
  plays: [{ hosts, tasks: [{ file: { path: "/full", state: "absent" } }] }],
  ...rest,
});
/** Ends only once the other playbook has reached the same point, so they must run side by side. */
const meet = (own: string, other: string) => [
  { probe: `touch /tmp/${own}; until [ -e /tmp/${other} ]; do sleep 0.05; done` },
];

const onWeb2 = "[ {{ inventory_hostname }} = web1 ] || { echo no socket >&2; exit 1; }";
/** A play's keywords, its task, and the cause that must be given for the last host. */
const CAUSES = {
  assert: [{}, { assert: { that: "1 > 2" } }, /does not hold: 1 > 2/],
  batches: [{ serial: 1 }, { name: "Ask {{ inventory_hostname }}", probe: onWeb2 }, /no socket/],
  blank: [{}, { fail: { msg: "" } }, /gave no message/],
  condition: [{}, { probe: "echo depth 12", register: "r", failed_when: "r.rc == 0" }, /r.rc == 0: depth 12/],
  fatal: [{ any_errors_fatal: true }, { probe: onWeb2 }, /no socket/],
  include: [{}, { include_tasks: "{{ inventory_hostname }}.yaml" }, /web2\.yaml/],
  item: [
    {},
    { probe: "[ {{ item }} = a ] || { echo gone >&2; exit 1; }", loop: ["a", "b"] },
    /for b: .*gone/,
  ],
  once: [{}, { probe: "echo no socket >&2; exit 1", run_once: true }, /on web1, for all: .*no socket/],
  rescue: [{}, { block: [{ probe: "false" }], rescue: [{ fail: { msg: "no socket" } }] }, /no socket/],
  silent: [{}, { probe: "exit 7" }, /7/],
} as const;

const PLAYBOOKS = {
  ...Object.fromEntries(
    Object.entries(CAUSES).map(([name, [keywords, task]]) => [
      `causes/${name}`,
      { detect: [{ hosts: "web", ...keywords, tasks: [task] }] },
    ]),
  ),
  "roles/nodes": incident(
    "a node is ill",
    [{ debug: { msg: "flags: {{ runbook_site_flags }}" } }],
    {},
    "masters:workers",
  ),
  "roles/ansible": [{ hosts: "masters:workers", tasks: [{ ping: null }] }],
  "site/spool": incident(
    "spool: No space left on device",
    [
      { name: "Look at the spool", stat: { path: "{{ marker }}" }, register: "seen" },
      { finding: "The spool is full \u001b[2J", when: "seen.stat.exists" },
    ],
    { inputs: { marker: { default: "/full" }, token: { secret: true } }, outcome: "cures" },
  ),
  "site/queue": incident(
    "the queue does not answer",
    [
      { block: [{ fail: { msg: "handled" } }], rescue: [{ debug: { msg: "There is no queue." } }] },
      { name: "Ask the queue", probe: "[ {{ depth }} -lt 9 ] || { echo no socket >&2; exit 1; }" },
      { finding: "{{ marker }}", when: "marker is defined" },
    ],
    { inputs: { depth: { default: 1 } } },
  ),
  "site/database": incident("too many clients already", [{ finding: "always" }], {}, "databases"),
  "chain/api": incident("the API refuses everything", [{ finding: "down" }], {
    caused_by: { etcd: "any_host" },
  }),
  "chain/etcd": incident(
    "etcd has stopped",
    [{ finding: "stopped" }],
    { caused_by: { disk: "same_host" } },
    "web1",
  ),
  "chain/disk": incident("no blocks left", [{ finding: "full", when: "inventory_hostname == full" }], {
    inputs: { full: { default: "web1" } },
  }),
  "chain/clock": incident("the clock is wrong", [{ finding: "late" }], { caused_by: { disc: "any_host" } }),
  "chain/ceph": incident("monitors are down", [{ not_installed: "There is no Ceph." }]),
  "chain/dns": incident("names do not resolve", [
    { not_installed: "There is no unbound.", when: "inventory_hostname == 'web1'" },
    { ping: null },
  ]),
  "chain/mail": incident("mail is late", [{ probe: "echo no socket >&2; exit 1" }]),
  "chain/news": incident("news is late", [{ probe: "echo no socket >&2; exit 1" }]),
  "slow/left": incident("left is waiting", meet("left", "right")),
  "slow/right": incident("right is waiting", meet("right", "left")),
  "hung/stuck": incident("stuck for ever", [{ probe: "sleep 4007" }]),
  "odd/blind": { symptoms: ["cannot see anything"], plays: [{ hosts: "web", tasks: [{ ping: null }] }] },
  "odd/broken": incident("whatever", [{ ping: null, whn: "x" }]),
};

let lab: Lab;
beforeAll(async () => {
  const playbooks = Object.entries(PLAYBOOKS).map(([path, playbook]) => [
    `/${path.replace("/", "/playbooks/")}.yaml`,
    stringify(playbook),
  ]);
  const files = {
    ...Object.fromEntries(playbooks),
    "/root/web.ini": "[web]\nweb1\nweb2\n",
    "/root/k8s.ini": "[k8s_cp]\nweb1\n",
  };
  lab = await startLab({ hosts: ["web1", "web2"], operator: { files } });
});
afterAll(() => lab?.stop());

const DIAGNOSE = ["diagnose", "-i", "/root/web.ini"];
const diagnose = (args: string[], options = {}) =>
  lab.runbook([...DIAGNOSE, ...args], { cwd: "/site", ...options });
const lastLine = (text: string) => text.trim().split("\n").at(-1)?.replace(/ #.*/, "").trim();

async function checks(args: string[], options = {}) {
  const { code, stdout, stderr } = await diagnose(["--json", ...args], options);
  expect(stdout, stderr).not.toBe("");
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const of = (name: string) => events.find(({ playbook }) => playbook === name);
  expect(events.at(-1).exitCode).toBe(code);
  return { code, events, of, ...events.at(-1).verdicts };
}

test("with no text, all that fit are tried over one connection a host, and nothing is written", async () => {
  const everywhere = () =>
    Promise.all([lab.operator, ...lab.hosts].map((host) => host.snapshot({ times: true })));
  const accepted = async () =>
    Number(await lab.host("web1").sh("awk '/^Tcp: [0-9]/ { print $7 }' /proc/net/snmp"));
  const [before, connections] = [await everywhere(), await accepted()];
  const { code, stdout } = await diagnose([]);
  expect(stdout).toMatch(/queue, spool: ruled out\s+web\[1-2\]: There is no queue/);
  expect(stdout).not.toContain("database");
  expect([code, lastLine(stdout)]).toEqual([0, "Nothing was found.  2 ruled out"]);
  expect((await accepted()) - connections).toBe(1);
  expect(await everywhere()).toEqual(before);
});

test("a paste is ranked, then confirmed, and the last line fixes it", async () => {
  await lab.host("web2").write("/full", "");
  await lab.operator.write("/root/token.yaml", "token: hunter2hunter2\n");
  const input = "\ufeffweb2:~ # mailq\r\npostdrop: spool: No spa\r\nce left on device\r\n";
  const flags = ["-", "-u", "root", "-e", "depth=2 marker=/full", "-e", "@/root/token.yaml"];
  const { code, stdout } = await diagnose(flags, { input });
  expect(stdout).toMatch(
    /1\. spool[\s\S]*spool: confirmed\s+The playbook cures it\.\s+web2: The spool is full/,
  );
  expect(stdout).not.toMatch(/queue|hunter2/);
  expect(stdout).not.toContain("\u001b");
  expect([code, lastLine(stdout)]).toEqual([
    1,
    "runbook apply spool -i /root/web.ini -u root -e marker=/full -e @/root/token.yaml",
  ]);
  await lab.operator.sh(`${lastLine(stdout)} --yes`, { cwd: "/site" });
  expect((await checks([])).confirmed).toEqual([]);
});

test("the root of several incidents is named, and fixed by the last line", async () => {
  const { stdout } = await diagnose([], { cwd: "/chain" });
  expect(stdout).toMatch(
    /Found: disk, etcd, api, clock\..*\s+Fix disk first: it can cause etcd\.\s+etcd can cause api\./,
  );
  expect(stdout).toMatch(/apply etcd .*# if it outlasts disk/);
  expect(lastLine(stdout)).toBe("runbook apply disk -i /root/web.ini");

  const elsewhere = await checks(["-e", "full=web2"], { cwd: "/chain" });
  expect(elsewhere.events.at(-1).causes).toEqual([{ cause: "etcd", effect: "api" }]);
  expect(elsewhere.confirmed[0]).toBe("etcd");
});

test("text that is like an effect has its causes checked, and nothing else", async () => {
  const { confirmed, events } = await checks(["the API refuses everything"], { cwd: "/chain" });
  expect([confirmed, events.at(-1).untried]).toEqual([
    ["disk", "etcd", "api"],
    expect.arrayContaining(["clock", "mail"]),
  ]);
});

test("what no host has is only counted, and one cause of failure is given once", async () => {
  const { stdout } = await diagnose([], { cwd: "/chain" });
  expect(stdout).toMatch(/ dns: ruled out\n.*mail, news: could not be checked/);
  expect(stdout).toContain("1 ruled out, 1 not on this site");
  expect(stdout).not.toMatch(/ceph|unbound/i);
  expect(stdout.match(/" failed: /g)).toHaveLength(1);
  expect((await diagnose(["-v"], { cwd: "/chain" })).stdout).toContain("There is no Ceph.");
});

test("lint names a cause that is no playbook", async () => {
  const { stdout } = await lab.runbook(["lint", "clock"], { cwd: "/chain" });
  expect(stdout).toMatch(/names "disc"[\s\S]*did you mean "disk"/);
});

test("a reason goes on to the fix, without a secret", async () => {
  const { events } = await checks(["-e", "marker=/etc token=hunter2hunter2", "--reason", "hunter2hunter2?"]);
  expect(events.at(-1).next[0].command).toMatch(/^runbook apply spool .* --reason '‹secret token›\?'$/);
});

test("an input goes only to the playbook that declares it, and a secret is not repeated", async () => {
  const { confirmed, events } = await checks(["-e", "marker=/etc token=hunter2hunter2"]);
  expect(confirmed).toEqual(["spool"]);
  expect(events.at(-1).next[0].command).toBe("runbook apply spool -i /root/web.ini -e marker=/etc");
});

test.each([
  [["-e", "dept=2"], 'did you mean "depth"?'],
  [["-e", "depth=deep"], "must be a whole number"],
  [["-l", "web3"], "matches no host"],
])("%j is refused", async (flags, words) => {
  const { code, stderr } = await diagnose(flags);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});

test("text that is like nothing has everything tried", async () => {
  const { events, "ruled-out": ruledOut } = await checks(["kernel", "panic"]);
  expect([events[0], ruledOut]).toEqual([{ type: "ranking", matches: [] }, ["queue", "spool"]]);
});

test.each([
  ["the queue does not answer", "queue", "ruled-out"],
  ["too many clients already", "database", "not-applicable"],
])("after a miss on %j, the rest are tried", async (text, playbook, verdict) => {
  const { code, events, confirmed } = await checks([text, "-e", "marker=/etc"]);
  expect(events[1]).toMatchObject({ type: "check", playbook, verdict });
  expect([code, confirmed, events.at(-1).untried]).toEqual([1, ["spool"], []]);
});

test("with no playbook for the inventory, it is refused, and told how to name the masters", async () => {
  const { code, stderr } = await diagnose(["too many clients already"], { cwd: "/" });
  expect([code, stderr]).toEqual([2, expect.stringContaining("[masters:children]")]);
  expect(stderr).toContain('"masters" matches no host');
});

test("every way to fail gives its cause, and the check is not suggested again", async () => {
  const { events, of } = await checks([], { cwd: "/causes" });
  for (const [name, [, , cause]] of Object.entries(CAUSES)) {
    const gaps = of(name).gaps.filter(({ host }) => host);
    expect(gaps.at(-1)?.message, name).toMatch(cause);
  }
  expect(events.at(-1).next.map(({ command }) => command)).toEqual(["runbook explain assert"]);
  const dry = await lab.runbook(["apply", "once", "-i", "/root/web.ini", "-n"], { cwd: "/causes" });
  expect([dry.code, dry.stdout]).toEqual([1, expect.not.stringContaining("to do it")]);
});

test("a verdict within --limit says so, and a playbook with no host there is not ruled out", async () => {
  const { code, stdout } = await diagnose(["-l", "web1"]);
  expect(stdout).toMatch(/spool: ruled out[\s\S]*Nothing was found within --limit.*\s+--limit left out web2/);
  expect([code, lastLine(stdout)]).toEqual([0, "runbook diagnose -i /root/web.ini"]);
  await lab.operator.write("/root/db.ini", "[databases]\nweb2\n");
  expect(await checks(["-i", "/root/db.ini", "-l", "web1"])).toMatchObject({
    code: 1,
    unchecked: ["database"],
  });

  const flags = ["-i", "/root/web.ini", "-u", "root", "-l", "web1", "-e", "token=hunter2hunter2", "--yes"];
  const fix = await lab.runbook(["apply", "spool", ...flags], { cwd: "/site" });
  expect(fix.stdout).toMatch(/Nothing to fix[\s\S]*Only the hosts of --limit web1 were checked/);
  expect([fix.code, lastLine(fix.stdout)]).toEqual([0, "runbook diagnose -i /root/web.ini -u root"]);
});

async function withInventory(ini: string, args: string[]) {
  await lab.operator.write("/root/my site.ini", ini);
  const { code, stdout, stderr } = await lab.runbook([...args, "-i", "/root/my site.ini"], { cwd: "/roles" });
  return { code, said: (stdout + stderr).replace(/\s+/g, " ") };
}

test("hosts in no known role are not passed over in silence", async () => {
  for (const args of [["diagnose"], ["apply", "nodes", "--yes"]]) {
    const { code, said } = await withInventory("[masters]\nweb1\n[compute]\nweb2\n", args);
    expect(said).toMatch(/no group "workers", so .* passed over: web2\..*\[workers:children\]/);
    expect([code, said]).toEqual([1, expect.not.stringMatching(/runbook resume|Kubernetes API/)]);
  }
  const declared = await withInventory("[masters]\nweb1\n[compute]\nweb2\n[workers]\n", [
    "apply",
    "nodes",
    "-y",
  ]);
  expect(declared).toEqual({ code: 0, said: expect.stringContaining("flags: -i '/root/my site.ini'") });
});

test("a site with no storage group is told of the hosts passed over, and can be all clear", async () => {
  await lab.operator.write("/root/odd.ini", "[masters]\nweb1\n[workers]\n[monitoring]\nweb2\n");
  const { code, stdout } = await lab.runbook(["diagnose", "-i", "/root/odd.ini"], { cwd: "/" });
  expect([code, stdout.match(/no group "storage"/g)?.length], stdout).toEqual([0, 1]);
});

test("an installer's group names count, but not for an Ansible playbook", async () => {
  const openshift = "[masters]\nweb1\n[nodes]\nweb1\nweb2\n";
  expect((await withInventory(openshift, ["apply", "nodes", "-y"])).said).toContain(
    "Nothing to fix: 2 hosts ok",
  );
  expect((await withInventory(openshift, ["apply", "ansible", "-y"])).said).toContain("Done: 1 host ok");
});

test("Kubernetes under unknown group names is never all clear", async () => {
  const unplaced = /not everything could be checked.*no hosts in the group "masters".*\[masters:children\]/;
  const byName = await diagnose(["-i", "/root/k8s.ini"]);
  expect([byName.code, byName.stdout.replace(/\s+/g, " ")]).toEqual([1, expect.stringMatching(unplaced)]);

  const web1 = lab.host("web1");
  await web1.sh(`useradd -m -p '*' ops; cp -r /root/.ssh /home/ops; chown -R ops /home/ops
    mkdir -p /etc/rancher/k3s; chmod 700 /etc/rancher; touch /etc/rancher/k3s/k3s.yaml`);
  const { code, events } = await checks(["-u", "ops", "-l", "web1"]);
  await web1.sh("rm -r /etc/rancher");
  expect([code, events.at(-1).gaps]).toMatchObject([1, [{ kind: "group" }]]);
  expect(events[0]).toMatchObject({
    type: "api-request",
    verdict: "unchecked",
    gaps: [{ host: "web1", message: expect.stringContaining("permission denied; it needs -b") }],
  });
  expect(events.at(-1).next[0].command).toBe("runbook diagnose -i /root/web.ini --json -u ops -b");
});

test("a failed task is not ruled out", async () => {
  const { code, unchecked, of } = await checks(["-e", "depth=9"]);
  expect([code, unchecked]).toEqual([1, ["queue"]]);
  expect(of("queue").gaps[0]).toMatchObject({
    task: "Ask the queue",
    message: expect.stringContaining("no socket"),
  });
});

test("nor is a playbook that has no detect, or does not load", async () => {
  const { code, unchecked } = await checks(["cannot see anything"], { cwd: "/odd" });
  expect([code, unchecked]).toEqual([1, ["blind", "broken"]]);
});

test("nor is a dead host, though the others can still confirm", async () => {
  await lab.host("web1").write("/mark", "");
  await lab.host("web2").cutLink();
  const { code, confirmed, unchecked, of } = await checks(["-T", "2", "-e", "marker=/mark"]);
  await lab.host("web2").restoreLink();
  expect([code, confirmed, unchecked]).toEqual([1, ["spool"], ["queue"]]);
  for (const name of ["spool", "queue"]) expect(of(name).gaps).toMatchObject([{ host: "web2" }]);
});

test("checks run side by side, even where sshd allows one session a connection", async () => {
  await lab.host("web2").sh("echo MaxSessions 1 >/etc/ssh/sshd_config.d/one.conf");
  await lab.host("web2").reboot();
  const { "ruled-out": ruledOut } = await checks(["left is waiting, right is waiting"], { cwd: "/slow" });
  expect(ruledOut.sort()).toEqual(["left", "right"]);
});

const sleeping = async () => (await lab.host("web1").run("pgrep -x sleep -a")).stdout.includes("4007");

test("a check that hangs is given up at the deadline, and leaves nothing running", async () => {
  const { code, of, events } = await checks(["stuck for ever", "--deadline", "1"], { cwd: "/hung" });
  expect([code, of("stuck").verdict]).toEqual([1, "unchecked"]);
  expect(events.at(-1).next[0].command).toMatch(/^runbook diagnose -i \S+ .*--deadline 3$/);
  await until(async () => !(await sleeping()), "the probe to end");
});

test("Ctrl-C ends it, with no verdict", async () => {
  const terminal = lab.runbookInTerminal([...DIAGNOSE, "stuck for ever"], { cwd: "/hung" });
  await until(sleeping, "the probe to start");
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect(terminal.text()).toContain("stuck: could not be checked");
  await until(async () => !(await sleeping()), "the probe to end");
});
