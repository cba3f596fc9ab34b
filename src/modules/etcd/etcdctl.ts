import { type Command, sh, shellCode } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { type ArgsOf, duration, text } from "../fields.ts";
import functions from "./etcdctl.sh?raw";

export const accessFields = {
  unit: text("etcd's systemd unit.").default("etcd"),
  timeout: duration("How long a member has to answer.").default(5),
};

export type Access = ArgsOf<typeof accessFields>;

/** A script that may call the functions of etcdctl.sh. */
export const withEtcdctl = (script: Command) => sh`${shellCode(functions)}${script}`;

/** etcdctl's JSON, with its IDs in hexadecimal as its tables have them. Their 64 bits do not fit a number. */
export function parseAnswer<T>(answer: string): T {
  const exact = answer.replace(
    /"(ID|member_id|cluster_id|leader)":(\d+)/g,
    (_, key, id) => `"${key}":"${BigInt(id).toString(16)}"`,
  );
  try {
    return JSON.parse(exact);
  } catch {
    throw new TaskFailure(`etcdctl did not answer in JSON: ${answer.slice(0, 200)}`);
  }
}

export function formatSize(bytes: number): string {
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 2 ** 30).toFixed(2)} GiB`;
}
