import { type Command, sh } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { toText } from "../../template/index.ts";
import { lastErrorLine } from "../commands/program-output.ts";
import { duration, field } from "../fields.ts";

export const timeoutField = duration(
  "How long `ceph` may take. With no quorum it waits for minutes.",
).default(20);

/** Succeeds on a host whose only key is CSM's read-only one. */
export const HAS_ONLY_READER_KEY = sh`[ ! -r /etc/ceph/ceph.client.admin.keyring ] && [ -r /etc/ceph/ceph.client.ro.keyring ]`;

/** The `ceph` command, with a time limit and whichever key the host has. */
export const ceph = (seconds: number, ...words: string[]): Command =>
  sh`timeout -k 2 ${seconds} ceph $(${HAS_ONLY_READER_KEY} && echo --name client.ro) ${words}`;

export const isLate = ({ code }: Output) => code === 124 || code === 137;

export function whyFailed(output: Output, seconds: number): string {
  if (isLate(output)) return `ceph gave no answer in ${seconds}s`;
  return output.code === 127 ? "the host has no ceph command" : lastErrorLine(output);
}

/** In the order in which each needs those before it. */
export const DAEMON_TYPES = ["mon", "mgr", "osd", "mds"];

const DAEMON_NAME = /^(osd\.\d+|(mon|mgr|mds)\.\w[\w.-]*)$/;

export const typeOf = (name: string) => name.slice(0, 3);
export const idOf = (name: string) => name.slice(4);

export const daemonField = field(
  "text",
  "The daemon, as in `osd.3`.",
  "a daemon's name, as in osd.3",
  (value) => (DAEMON_NAME.test(toText(value)) ? toText(value) : undefined),
);

export const daemonsField = (help: string) =>
  field("list", help, "a list of daemons' names, as in [osd.3, mon.a]", (value) => {
    const names = [value].flat().map(toText);
    return names.every((name) => DAEMON_NAME.test(name)) ? names : undefined;
  });
