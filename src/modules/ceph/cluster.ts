import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { groupBy } from "../../base/group.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader, Output } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { jsonOutput } from "../commands/program-output.ts";
import { ceph, whyFailed } from "./client.ts";

const daemonSchema = z.object({
  name: z.string(),
  host: z.string().nullable(),
  up: z.boolean(),
  /** Such as `active` or `standby`, and for an OSD `out`, `autoout`, `destroyed` and its own or its host's flags. */
  marks: z.array(z.string()),
});

/** Ceph as its monitors see it. */
export const clusterSchema = z.object({
  fsid: z.string(),
  health: z.string(),
  checks: z.array(
    z.object({
      code: z.string(),
      severity: z.string(),
      message: z.string(),
      details: z.array(z.string()),
      muted: z.boolean(),
    }),
  ),
  flags: z.array(z.string()),
  daemons: z.array(daemonSchema),
  up: z.array(z.string()),
  pgs: z.object({ known: z.boolean(), total: z.number(), unclean: z.number(), at_risk: z.number() }),
  clean: z.boolean(),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type Daemon = z.infer<typeof daemonSchema>;

const named = z.object({ name: z.string() });
const mdsSchema = named.extend({ state: z.string(), laggy_since: z.string().optional() });
const byHost = z.record(z.string(), z.array(z.coerce.string()));

const QUESTIONS = {
  status: z.object({
    fsid: z.string(),
    quorum_names: z.array(z.string()),
    pgmap: z.object({
      num_pgs: z.number(),
      pgs_by_state: z.array(z.object({ state_name: z.string(), count: z.number() })).default([]),
    }),
  }),
  "health detail": z.object({
    status: z.string(),
    checks: z.record(
      z.string(),
      z.object({
        severity: z.string(),
        summary: z.object({ message: z.string() }),
        detail: z.array(z.object({ message: z.string() })).default([]),
        muted: z.boolean().default(false),
      }),
    ),
  }),
  "mon dump": z.object({ mons: z.array(named) }),
  "mgr dump": z.object({ active_name: z.string(), available: z.boolean(), standbys: z.array(named) }),
  "osd dump": z.object({
    flags: z.string(),
    crush_node_flags: z.record(z.string(), z.array(z.string())).default({}),
    osds: z.array(z.object({ osd: z.number(), up: z.number(), in: z.number(), state: z.array(z.string()) })),
  }),
  "fs dump": z.object({
    standbys: z.array(mdsSchema),
    filesystems: z.array(z.object({ mdsmap: z.object({ info: z.record(z.string(), mdsSchema) }) })),
  }),
  "node ls": z.record(z.string(), byHost),
};

type Question = keyof typeof QUESTIONS;
type Answers = { [Name in Question]: z.infer<(typeof QUESTIONS)[Name]> };

/** One `ceph` takes all the questions on its input, since most of its time goes on starting. The monitors answer each. */
export const askCluster = (host: HostReader, seconds: number) =>
  host.run(listing(sh`printf '%s\\n' ${Object.keys(QUESTIONS)} | ${ceph(seconds, "--format", "json")}`));

/** Ceph 18 may print a pool's read balance as a bare `inf` or `-nan`, which is not JSON. */
const withoutInfinities = (json: string) =>
  json.replace(/"(?:[^"\\]|\\.)*"|-?(?:inf|nan)\b/g, (word) => (word.startsWith('"') ? word : "null"));

/** Used in this way, `ceph` exits with 0 whatever becomes of a question. */
function answersIn(output: Output): Answers {
  const lines = `${output.stdout}`
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map(withoutInfinities);
  const questions = Object.entries<z.ZodType>(QUESTIONS);
  if (output.cut.includes("stdout")) throw new TaskFailure("Ceph's maps are too large to read");
  if (lines.length !== questions.length) {
    const error =
      /^Error .*/m.exec(`${output.stderr}`)?.[0] ??
      `${lines.length} answers to ${questions.length} questions`;
    throw new TaskFailure(`ceph did not describe the cluster: ${error}`);
  }
  const answers = questions.map(([question, schema], index) => [
    question,
    jsonOutput(`ceph ${question}`, { ...output, stdout: Buffer.from(lines[index] ?? "") }, schema),
  ]);
  return Object.fromEntries(answers) as Answers;
}

export const shortName = (host: string) => host.split(".")[0] ?? host;

function daemonsIn(answers: Answers): Daemon[] {
  const { "mgr dump": mgr, "osd dump": osd, "fs dump": fs } = answers;
  const places = Object.entries(answers["node ls"]).flatMap(([type, hosts]) =>
    Object.entries(hosts).flatMap(([host, ids]) => ids.map((id) => ({ name: `${type}.${id}`, host }))),
  );
  const byName = groupBy(places, ({ name }) => name);
  const hostOf = (name: string) => byName.get(name)?.[0].host ?? null;
  const daemon = (name: string, up: boolean, ...marks: string[]) => ({ name, host: hostOf(name), up, marks });
  const servers = [...fs.filesystems.flatMap(({ mdsmap }) => Object.values(mdsmap.info)), ...fs.standbys];
  return [
    ...answers["mon dump"].mons.map(({ name }) =>
      daemon(`mon.${name}`, answers.status.quorum_names.includes(name)),
    ),
    ...(mgr.active_name ? [daemon(`mgr.${mgr.active_name}`, mgr.available, "active")] : []),
    ...mgr.standbys.map(({ name }) => daemon(`mgr.${name}`, true, "standby")),
    ...osd.osds.map((one) => {
      const name = `osd.${one.osd}`;
      const own = one.state.filter((mark) => mark !== "exists" && mark !== "up");
      const ofHost = osd.crush_node_flags[shortName(hostOf(name) ?? "")] ?? [];
      return daemon(name, one.up === 1, ...(one.in ? [] : ["out"]), ...own, ...ofHost);
    }),
    ...servers.map(({ name, state, laggy_since }) =>
      daemon(`mds.${name}`, !laggy_since, state.replace("up:", "")),
    ),
  ];
}

/** Ceph always has these, and no operator sets them. */
const FEATURE_FLAGS = ["", "sortbitwise", "recovery_deletes", "purged_snapdirs", "pglog_hardlimit"];

export function parseCluster(output: Output): Cluster {
  const answers = answersIn(output);
  const { fsid, pgmap } = answers.status;
  const groups = (matches: (states: string[]) => boolean) =>
    pgmap.pgs_by_state.reduce(
      (sum, { state_name, count }) => sum + (matches(state_name.split("+")) ? count : 0),
      0,
    );
  const lack = (needed: string[], bad: string[]) =>
    pgmap.num_pgs -
    groups(
      (states) => needed.every((one) => states.includes(one)) && !bad.some((one) => states.includes(one)),
    );
  const pgs = {
    // Only a manager counts them. Without one, the monitors repeat its last figures.
    known: answers["mgr dump"].available,
    total: pgmap.num_pgs,
    unclean: lack(["active", "clean"], ["stale", "inconsistent"]),
    at_risk: lack(["active"], ["stale", "inconsistent", "degraded", "undersized"]),
  };
  const daemons = daemonsIn(answers);
  return {
    fsid,
    health: answers["health detail"].status,
    checks: Object.entries(answers["health detail"].checks).map(
      ([code, { severity, summary, detail, muted }]) => ({
        code,
        severity,
        message: summary.message,
        details: detail.map(({ message }) => message),
        muted,
      }),
    ),
    flags: answers["osd dump"].flags.split(",").filter((flag) => !FEATURE_FLAGS.includes(flag)),
    daemons,
    up: daemons.filter(({ up }) => up).map(({ name }) => name),
    pgs,
    clean: pgs.known && pgs.unclean === 0,
  };
}

export async function readCluster(host: HostReader, seconds: number, doing: string): Promise<Cluster> {
  const output = await askCluster(host, seconds);
  if (output.code !== 0) throw new TaskFailure(`cannot ${doing}: ${whyFailed(output, seconds)}`);
  return parseCluster(output);
}
