import { posix } from "node:path";
import type * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import { startOf } from "../../base/text/cut.ts";
import { type ArgsOf, duration, text } from "../fields.ts";
import functions from "./etcdctl.sh?raw";

export const DEFAULT_UNIT = "etcd";

export const accessFields = {
  unit: text("etcd's systemd unit. If there is none of the default name, etcd is looked for.").default(
    DEFAULT_UNIT,
  ),
  timeout: duration("How long a member has to answer.").default(5),
};

export type Access = ArgsOf<typeof accessFields>;

/** Paths on the host. One that is not needed is empty. */
export type Credentials = { ca: string; cert: string; key: string };

/** What a script needs to reach etcd. */
export interface Client extends Credentials {
  /** etcdctl's path, if the host has it. */
  etcdctl: string | null;
  /** The login's own PATH. */
  path: string;
}

export function environmentOf({ ca, cert, key, etcdctl, path }: Client): Record<string, string> {
  const folder = etcdctl === null ? undefined : posix.dirname(etcdctl);
  return {
    PATH: folder === undefined || path.split(":").includes(folder) ? path : `${path}:${folder}`,
    ETCDCTL_CACERT: ca,
    ETCDCTL_CERT: cert,
    ETCDCTL_KEY: key,
  };
}

/** A script that may call the functions of etcdctl.sh. */
export const withFunctions = (script: Command) => sh`${shellCode(functions)}${script}`;

/** The same, with a client's certificates. */
export function withEtcdctl(client: Client, script: Command): Command {
  const variables = Object.entries(environmentOf(client)).map(([name, value]) => `${name}=${value}`);
  return withFunctions(sh`export ${variables}\n${script}`);
}

/** The JSON of etcdctl or the gateway, with its IDs in hexadecimal as etcdctl's tables have them. */
export function parseAnswer<T>(schema: z.ZodType<T>, answer: string): T | undefined {
  // Their 64 bits do not fit a number.
  const exact = answer.replace(
    /"(ID|member_id|cluster_id|leader)":\s*"?(\d+)"?/g,
    (_, key, id) => `"${key}":"${BigInt(id).toString(16)}"`,
  );
  try {
    return schema.parse(JSON.parse(exact));
  } catch {
    return undefined;
  }
}

/** etcdctl's last words are often only "context deadline exceeded", with the cause in a log entry before them. */
export function causeIn(said: string): string {
  const cause = /connection error: desc = \\"(.*?)\\"/.exec(said)?.[1] ?? /Error: (.*)$/.exec(said)?.[1];
  return startOf((cause ?? said.replace(/^curl: \(\d+\) /, "")).trim(), 240);
}

/** `doing` completes "cannot ...". */
export function requireEtcdctl({ etcdctl }: Client, doing: string): void {
  if (etcdctl === null)
    throw new TaskFailure(`cannot ${doing}: this host has no etcdctl. Install it in /usr/local/bin`);
}
