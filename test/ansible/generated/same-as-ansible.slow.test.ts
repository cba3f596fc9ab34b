import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { FACT_NAMES, factOfVariable, whyLacking } from "../../../src/modules/system/facts/names.ts";
import type { Lab } from "../../lab/lab.ts";
import { Dice } from "../../runs/generated/dice.ts";
import { type Case, casesIn } from "../cases.ts";
import { currentFiles, type Outcome, outcomeOf, prepare } from "../outcome.ts";
import { runAnsible, runRunbook, startSiteWithAnsible } from "../run.ts";
import { drawTask, FILES, FIXTURE } from "./tasks.ts";

const FIRST = Number(process.env.RUNBOOK_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.RUNBOOK_CASES ?? 150) }, (_, at) => FIRST + at);

let lab: Lab;
beforeAll(async () => {
  lab = await startSiteWithAnsible();
});
afterAll(() => lab?.stop());

const caseOf = (play: object) =>
  casesIn("generated", stringify({ play }, { version: "1.1", aliasDuplicateObjects: false }))[0];

async function underBoth(one: Case) {
  await prepare(lab, one, one.forAnsible);
  const theirs = await runAnsible(lab, one);
  expect(theirs.code, theirs.stderr).toBe(0);
  const ansible = await outcomeOf(lab, one, theirs.code, theirs.steps);
  const before = await prepare(lab, one, one.playbook);
  const ours = await runRunbook(lab, one);
  expect(ours.code, ours.said).toBe(0);
  return { ansible, runbook: await outcomeOf(lab, one, ours.code, ours.steps), before };
}

const isMapping = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Where runbook's value lacks or contradicts a part of Ansible's. */
function differences(theirs, ours, path: string): string[] {
  const areLists = Array.isArray(theirs) && Array.isArray(ours) && theirs.length === ours.length;
  if (areLists || (isMapping(theirs) && isMapping(ours)))
    return Object.keys(theirs).flatMap((key) => differences(theirs[key], ours[key], `${path}.${key}`));
  const spell = (value) => JSON.stringify(value)?.slice(0, 300);
  return isDeepStrictEqual(theirs, ours) ? [] : [`${path}: Ansible ${spell(theirs)}, runbook ${spell(ours)}`];
}

/** A failure is worded differently, and Ansible adds a description of the path to it. */
function resultOf({ registered }: Outcome, seed: number) {
  const { msg, src, size, ...result } = (registered.web1 as object)[`r${seed}`];
  if (result.failed)
    return { failed: true, rc: result.rc, ...("cmd" in result && { stdout: result.stdout }) };
  result.files?.sort((a, b) => (a.path < b.path ? -1 : 1));
  return {
    ...result,
    ...(size !== undefined && result.state !== "directory" && { size }),
    ...(result.state === "link" && { src }),
  };
}

const filesOf = ({ files }: Outcome, seed: number) =>
  Object.fromEntries(Object.entries(files.web1).filter(([name]) => name.startsWith(`${seed}/`)));

test("generated tasks give Ansible's results and files, and roll back", {
  timeout: 240_000 + SEEDS.length * 3000,
}, async () => {
  const tasks = SEEDS.map((seed) => drawTask(new Dice(seed), `/case/${seed}`));
  const one = caseOf({
    given: `for seed in ${SEEDS.join(" ")}; do mkdir /case/$seed; cd /case/$seed\n${FIXTURE}\ndone`,
    files: FILES,
    tasks: tasks.map((task, at) => ({ ...task, register: `r${SEEDS[at]}`, ignore_errors: true })),
  });
  const { ansible, runbook, before } = await underBoth(one);
  const found = SEEDS.flatMap((seed, at) => {
    const [theirs, ours] = [filesOf(ansible, seed), filesOf(runbook, seed)];
    const unmade = Object.fromEntries(Object.keys(ours).map((name) => [name, undefined]));
    const lines = [
      ...differences(resultOf(ansible, seed), resultOf(runbook, seed), "result"),
      ...differences({ ...unmade, ...theirs }, ours, "files"),
    ];
    return lines.length > 0 ? [`seed ${seed}: ${JSON.stringify(tasks[at])}`, ...lines] : [];
  });
  expect.soft(found.length, found.join("\n")).toBe(0);

  const rollback = await lab.runbook(["rollback", "--yes"]);
  expect(rollback.code, rollback.stdout.slice(-3000) + rollback.stderr).toBe(0);
  expect(await currentFiles(lab, one)).toEqual(before);
});

test("each of Ansible's facts has the same value here, or is known to be lacking", async () => {
  const { ansible, runbook } = await underBoth(
    caseOf({
      given: `ip link add br-x type bridge || ip link add br-x type veth peer name other
# A link-local address would appear a second later, between the two runs.
ip link set br-x addrgenmode none; ip link set br-x up
ip address add 10.252.9.1/24 dev br-x; ip address add 10.252.9.2/24 dev br-x; ip address add 10.252.8.1/24 dev br-x label br-x:1
ip address add fd00::1/64 dev br-x nodad && ip route add default via fd00::2 dev br-x || :
mkdir -p /mnt/data; mount -t tmpfs -o size=1m /dev/data /mnt/data || :
printf 'search a b\\nnameserver 127.0.0.1\\noptions ndots:2 rotate\\n' > /etc/resolv.conf`.replace(
        /^(ip .*?)$/gm,
        "{ $1; } || :",
      ),
      ignore: [
        "ansible_date_time",
        "ansible_env",
        // The inventory tells Ansible which Python to use.
        "executable",
        "ansible_loadavg",
        "ansible_uptime_seconds",
        "ansible_memfree_mb",
        "ansible_memory_mb",
        "ansible_swapfree_mb",
      ],
      tasks: [{ setup: null, register: "r" }],
    }),
  );
  const [theirs, ours] = [ansible, runbook].map(
    ({ registered }) => (registered.web1 as { r }).r.ansible_facts,
  );
  const unordered = (value) =>
    Array.isArray(value) ? value.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)) : value;
  expect(
    Object.keys(theirs).filter((name) => FACT_NAMES.has(factOfVariable(name) ?? "")).length,
  ).toBeGreaterThan(80);
  const found = Object.keys(theirs)
    .filter((name) => name in ours || !whyLacking(factOfVariable(name) ?? name))
    .flatMap((name) => differences(unordered(theirs[name]), unordered(ours[name]), name));
  expect(found.length, found.join("\n")).toBe(0);
});
