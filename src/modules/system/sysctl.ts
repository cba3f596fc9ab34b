import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { PlannedSetting } from "../../changes/setting/change.ts";
import { toText } from "../../template/index.ts";
import { field, flag, oneOf } from "../fields.ts";
import { openPlainly, planEdit } from "../files/common/edit.ts";
import { insertAt } from "../files/common/line-search.ts";
import { pathField } from "../files/common/paths.ts";
import { lineEndOf, linesOf, withoutLineEnd } from "../files/common/text.ts";
import { defineModule } from "../module.ts";
import { type Coupled, readCoupled, restoreParameter, writeParameter } from "./coupled-parameters.ts";

const normalizeSpaces = (value: string) => value.trim().split(/\s+/).join(" ");

const nameField = field(
  "text",
  "The parameter, as in net.core.somaxconn.",
  "a kernel parameter's name",
  (value) =>
    typeof value === "string" && /^[\w-]+([./][\w:@-]+)+$/.test(value.trim()) ? value.trim() : undefined,
);

const valueField = field("text", "Its value.", "one line of text, or a number", (value) => {
  if (typeof value === "boolean") return value ? "1" : "0";
  return value instanceof Map || Array.isArray(value) || /\n./.test(toText(value))
    ? undefined
    : normalizeSpaces(toText(value));
});

const isDotted = (name: string) => /^[^/]*\./.test(name);

/** In a dotted name a slash stands for a dot, as in the interface eth0/100. */
const otherSpelling = (name: string) => name.replace(/[./]/g, (mark) => (mark === "." ? "/" : "."));

const procPath = (name: string) => `/proc/sys/${isDotted(name) ? otherSpelling(name) : name}`;

/** The same for both spellings, so that a rollback sees when two runs changed one parameter. */
const subjectOf = (name: string) => `sysctl ${isDotted(name) ? name : otherSpelling(name)}`;

/** Leaves one line for the parameter, or with no value none. */
function withParameter(text: string, name: string, value?: string): string {
  const lines = linesOf(text);
  const sets = (line: string) => line.split("=", 1)[0]?.trim() === name;
  const at = lines.findIndex(sets);
  const others = lines.filter((line) => !sets(line));
  if (value === undefined) return others.join("");
  const old = lines[at];
  if (old === undefined)
    return insertAt(lines, lines.length, `${name}=${value}${lineEndOf(text)}`, lineEndOf(text));
  const isRight = normalizeSpaces(old.slice(old.indexOf("=") + 1)) === value;
  return others
    .toSpliced(at, 0, isRight ? old : `${name}=${value}${old.slice(withoutLineEnd(old).length)}`)
    .join("");
}

function setLive(name: string, from: string, to: string, coupled: Coupled): PlannedSetting {
  const path = procPath(name);
  const read = sh`value=$(cat ${path}) && set -f && set -- $value && printf '%s\\n' "$*"`;
  return {
    kind: "setting",
    subject: subjectOf(name),
    from,
    to,
    read,
    apply: writeParameter(path, to),
    restore: restoreParameter(path, from, coupled),
  };
}

export const sysctl = defineModule({
  name: "sysctl",

  summary: "Sets a kernel parameter, now and in a file for the next boot.",
  notes:
    "It sets only the parameter that is named, and loads no other from the file. A rollback restores both, " +
    "and what the kernel overwrites along with it: each interface's value for `ip_forward` and for IPv6's `all.forwarding` " +
    "and `all.disable_ipv6`, and the other of a pair such as `vm.dirty_bytes` and `vm.dirty_ratio`.",
  example: "sysctl:\n  name: net.core.somaxconn\n  value: 4096",
  fields: {
    name: nameField.alias("key"),
    value: valueField.alias("val").optional(),
    state: oneOf(["present", "absent"], "absent takes it out of the file, and leaves the kernel.").default(
      "present",
    ),
    sysctl_file: pathField("The file to keep it in.").default("/etc/sysctl.conf"),
    reload: flag("Set it in the running kernel too.").default(true),
    sysctl_set: flag("Set it in the running kernel, even with reload: false.").default(false),
    ignoreerrors: flag("Accept a parameter that the kernel does not have.").default(false),
  },
  effect: "changes",
  async inspect({ name, sysctl_file: path }, { host }) {
    const [edit, live, coupled] = await Promise.all([
      openPlainly(host, path),
      host.run(sh`exec cat ${procPath(name)}`),
      readCoupled(host, procPath(name)),
    ]);
    const actual = live.code === 0 ? normalizeSpaces(live.stdout.toString()) : undefined;
    return { edit, coupled, current: host.planned(subjectOf(name)) ?? actual };
  },
  plan({ name, value, state, reload, sysctl_set, ignoreerrors }, { edit, current, coupled }) {
    const inFile = (kept?: string) =>
      planEdit(edit, (text) => ({ text: withParameter(text, name, kept), msg: "" })).changes ?? [];
    if (state === "absent") return { result: {}, changes: edit.before.type === "absent" ? [] : inFile() };
    if (value === undefined) throw new TaskFailure('sysctl needs "value", unless state is absent');
    const live = reload || sysctl_set;
    if (live && current === undefined && !ignoreerrors)
      throw new TaskFailure(`the kernel has no readable parameter ${name}`);
    // The kernel goes first, so that a value which it refuses never reaches the file.
    const inKernel =
      live && current !== undefined && current !== value ? [setLive(name, current, value, coupled)] : [];
    return { result: {}, changes: [...inKernel, ...inFile(value)] };
  },
});
