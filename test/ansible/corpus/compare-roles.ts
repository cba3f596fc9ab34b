// compare-roles.ts FOLDER [PATTERN]: runs Cray-HPE's roles with ansible-playbook and with runbook, on two
// like hosts, compares what each changed, and rolls runbook's host back. FOLDER is that of measure.ts.
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";
import { packageHost } from "../../lab/packages/hosts.ts";
import { jsonLines } from "../site.ts";
import { AS_SLES, ROLES, type Role } from "./cray-roles.ts";

type Reading = Record<string, string | undefined>;

/** With the collections and libraries that the roles use. runbook's host has none of it. */
const ANSIBLE = { conda: ["ansible=13", "netaddr", "jmespath", "passlib"] };
/** What the tools keep for themselves. */
const THEIR_OWN =
  /^\/(root\/(runs|\.ansible)|(var\/lib|run|run\/lock)\/runbook[^/]*)(\/|$)|\/__pycache__(\/|$)/;
/** The package managers' caches, logs and databases, which hold times. A role's `look` lists the packages. */
const BOOKKEEPING = /^\/(var\/(cache|log|lib)\/(zypp|rpm|YaST2)|run\/zypp)/;
const PLAYBOOK = "/root/site.yaml";

async function read(host: LabHost, { look }: Role): Promise<Reading> {
  const files = Object.entries(await host.snapshot())
    .filter(([path]) => !THEIR_OWN.test(path) && !BOOKKEEPING.test(path))
    .map(([path, state]) => [path.replace(/\.\d+\.[\d-]+@[\d:]+~$/, ".BACKUP"), state]);
  return { ...Object.fromEntries(files), ...(look && { "(look)": (await host.run(look)).stdout }) };
}

const differing = (one: Reading, other: Reading) =>
  Object.keys({ ...one, ...other }).filter((key) => one[key] !== other[key]);

/** The hosts differ in their names and keys, so what is compared is all that changed on either. */
const changes = (before: Reading, after: Reading): Reading =>
  Object.fromEntries(differing(before, after).map((key) => [key, after[key] ?? "gone"]));

/** Each host is its own controller, so what a role delegates to localhost is compared too. */
async function compare(
  lab: Lab,
  folder: string,
  role: Role,
): Promise<{ faults: string[]; summary?: string }> {
  const [theirs, ours] = [lab.host("with-ansible"), lab.host("with-runbook")];
  const play = { hosts: "all", vars: role.vars, roles: [join(folder, role.path)] };
  const [theirStart, ourStart] = await Promise.all(
    [theirs, ours].map(async (host) => {
      await host.write(PLAYBOOK, JSON.stringify([play]));
      await host.sh(`${AS_SLES}\n${role.given ?? ""}`);
      return read(host, role);
    }),
  );
  const runbook = (...args: string[]) =>
    lab.runbook([...args, "--yes", "--json"], { on: ours.name, env: { RUNBOOK_STATE_DIR: "/root/runs" } });
  const env = {
    ANSIBLE_PIPELINING: "true",
    ANSIBLE_PYTHON_INTERPRETER: "/usr/bin/python3",
    LC_ALL: "C.UTF-8",
  };
  const [reference, run] = await Promise.all([
    theirs.start(["ansible-playbook", "-i", `${theirs.name},`, PLAYBOOK], { env, input: "" }).done,
    runbook("apply", PLAYBOOK, "-i", `${ours.name},`),
  ]);
  if (reference.code !== 0)
    return { faults: [`Ansible failed: ${reference.stdout.slice(-1500)}${reference.stderr}`] };
  const events = jsonLines(run.stdout);
  const said = (some: typeof events) => some.flatMap(({ message }) => message ?? []).join("; ");
  if (run.code !== 0) return { faults: [`runbook exited with ${run.code}: ${run.stderr}${said(events)}`] };

  const expected = changes(theirStart, await read(theirs, role));
  const made = changes(ourStart, await read(ours, role));
  const faults = differing(expected, made).map(
    (key) =>
      `${key}: under Ansible ${expected[key] ?? "unchanged"}, under runbook ${made[key] ?? "unchanged"}`,
  );
  const count = Object.keys(made).length;
  if (count === 0) faults.push("it changed nothing, so it shows nothing");

  const rollback = await runbook("rollback");
  const undone = jsonLines(rollback.stdout);
  if (rollback.code !== 0)
    faults.push(`the rollback exited with ${rollback.code}: ${rollback.stderr}${said(undone)}`);
  const recorded = events.flatMap(({ type, changes }) => (type === "intent" ? changes : []));
  const named = undone
    .filter(({ outcome }) => outcome === "irreversible")
    .map(({ id }) => recorded.find((one) => one.id === id).change.subject);
  const { commands = [], paths = [] } = role.stays ?? {};
  const left = differing(ourStart, await read(ours, role));
  const expectSame = (what: string, found: string[], wanted: string[]) => {
    if (found.toSorted().join() !== wanted.toSorted().join())
      faults.push(`${what} [${found}], and not [${wanted}]`);
  };
  expectSame("the rollback names as having no undo", named, commands);
  expectSame("the rollback leaves", left, paths);
  const but = commands.length > 0 ? `, but for what it says has no undo: ${commands.join(", ")}` : "";
  return { faults, summary: `the same ${count} changed; rolled back${but}` };
}

const [given, pattern = ""] = process.argv.slice(2);
if (!given) throw new Error("give the folder of the checkouts");
const folder = resolve(process.env.INIT_CWD ?? ".", given);
const roles = ROLES.filter(({ path }) => new RegExp(pattern).test(basename(path)));
if (roles.length === 0) throw new Error(`no role matches ${pattern}`);
const missing = roles.find(({ path }) => !existsSync(join(folder, path)));
if (missing)
  throw new Error(`there is no ${join(folder, missing.path)}; see repositories.json for its commit`);

let passed = 0;
for (const role of roles) {
  const base = { ...(role.zypper && packageHost("", ["zypper"])), systemd: role.systemd };
  const lab = await startLab({
    hosts: [
      { ...base, name: "with-ansible", packages: [base.packages ?? [], ANSIBLE].flat() },
      { ...base, name: "with-runbook", node: true },
    ],
    share: [folder],
  });
  const { faults, summary } = await compare(lab, folder, role).finally(() => lab.stop());
  console.log(
    `${basename(role.path)}: ${faults.length === 0 ? summary : ["DIFFERS", ...faults].join("\n  ")}`,
  );
  passed += Number(faults.length === 0);
}
console.log(`\n${passed} of ${roles.length} roles leave the host as Ansible does, and roll back.`);
process.exitCode = Number(passed < roles.length);
