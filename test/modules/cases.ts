import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";

const caseSchema = z.strictObject({
  /** Shell code that prepares each host. It starts in an empty /case. */
  given: z.string().optional(),
  /** Files beside the playbook. */
  files: z.record(z.string(), z.string()).optional(),
  task: z.record(z.string(), z.unknown()),
  /** Jinja conditions that must hold after the task, whose result is `r`. */
  returns: z.array(z.string()).default([]),
  /** The exit code of a run whose task only reads, and does not fail. */
  exit: z.number().default(0),
  /** Shell code that must pass after the task. A case that has it is one that changes the host. */
  leaves: z.string().optional(),
  /** Shell code that prints what files do not show, such as a unit's state. */
  look: z.string().optional(),
  /** A pattern for paths that a daemon writes by itself. */
  volatile: z.string().optional(),
  /** Shell code that ends what `given` started. */
  finally: z.string().optional(),
  /** The task shuts the hosts down. They are its own, and are booted again. */
  reboots: z.boolean().optional(),
  /** Only `npm run test:all` runs it. */
  slow: z.boolean().optional(),
  /** The parts of the contract that cannot hold, each with the reason. They are checked not to. */
  except: z.partialRecord(z.enum(["second_plan", "undo", "second_undo"]), z.string()).default({}),
});

/** cases/MODULE.yaml */
const fileSchema = z.strictObject({
  /** Debian packages that the hosts need. */
  packages: z.array(z.string()).default([]),
  /** Its cases run on a tenant of a cluster with pods. Tasks have `ns` and `node`, and shell code `kube` and `$node`. */
  cluster: z.boolean().default(false),
  /** Its cases run on hosts with package managers and the repositories of test/lab/packages. */
  repositories: z.boolean().default(false),
  cases: z.record(z.string(), caseSchema),
});

export type Case = z.infer<typeof caseSchema> & {
  module: string;
  name: string;
  inCluster: boolean;
  needsRepositories: boolean;
};

const folder = join(import.meta.dirname, "cases");
const files = readdirSync(folder).map((file) => ({
  module: file.replace(".yaml", ""),
  ...fileSchema.parse(parse(readFileSync(join(folder, file), "utf8"), { merge: true })),
}));

export const packages = [...new Set(files.flatMap((file) => file.packages))].sort();

export const cases: Case[] = files.flatMap(({ module, cluster, repositories, cases }) =>
  Object.entries(cases).map(([name, one]) => ({
    module,
    name,
    inCluster: cluster,
    needsRepositories: repositories,
    ...one,
  })),
);
