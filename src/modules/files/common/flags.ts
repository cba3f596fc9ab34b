import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type ArgsOf, field, flag, text } from "../../fields.ts";

// What a path has beside its mode and owner: the flags of chattr, and its SELinux label.

/** The flags that can be set and cleared again. */
const SETTABLE = [..."aAcCdDijmPsStTux"];
const LABEL_PARTS = ["seuser", "serole", "setype", "selevel"] as const;

const labelPart = (part: string) =>
  text(`Its SELinux ${part}. Where SELinux is on, the task fails unless the path has it already.`).optional();

export const flagFields = {
  attributes: field(
    "text",
    "Its chattr flags: +i adds one, -i clears it, and i or =i leaves no other.",
    `+, - or = and some of the letters ${SETTABLE.join("")}`,
    (value) =>
      typeof value === "string" && new RegExp(`^[-+=]?[e${SETTABLE.join("")}]*$`).test(value)
        ? value
        : undefined,
  )
    .alias("attr")
    .optional(),
  seuser: labelPart("user"),
  serole: labelPart("role"),
  setype: labelPart("type"),
  selevel: labelPart("level"),
  unsafe_writes: flag("Has no effect: a file that cannot be replaced is always written in place.").optional(),
};

export type FlagArgs = Partial<ArgsOf<typeof flagFields>>;

/** One flag of one path, as it is and as it should be. */
export interface Flag {
  path: string;
  letter: string;
  isOn: boolean;
  wanted: boolean;
}

const subjectOf = (path: string, letter: string) => `attribute ${letter} of ${path}`;

/** Labels are only compared, since a change of one could not be tested. */
async function requireLabels(args: FlagArgs, host: HostReader, paths: PathInfo[]): Promise<void> {
  if (LABEL_PARTS.every((part) => !args[part])) return;
  if ((await host.path("/sys/fs/selinux/enforce")).type === "absent") return;
  for (const { path } of paths) {
    const label = (await host.run(sh`exec stat -c %C -- ${path}`)).stdout.toString().trim();
    const has = /^([^:]*):([^:]*):([^:]*):?(.*)/.exec(label)?.slice(1) ?? [];
    const wrong = LABEL_PARTS.find((part, at) => args[part] && args[part] !== has[at]);
    if (wrong) {
      throw new TaskFailure(
        `${path} does not have the ${wrong} ${args[wrong]}, and runbook sets no SELinux label; use command with chcon or restorecon`,
      );
    }
  }
}

/** The flags that the task has a wish for. It fails for a label that would have to be set. */
export async function inspectFlags(args: FlagArgs, host: HostReader, paths: PathInfo[]): Promise<Flag[]> {
  await requireLabels(args, host, paths);
  const [, sign, letters = ""] = /^([-+]?)=?(.*)/.exec(args.attributes ?? "") ?? [];
  if (letters === "") return [];
  const concerned = SETTABLE.filter((letter) => !sign || letters.includes(letter));
  const ofPath = async ({ path, type }: PathInfo) => {
    if (type === "link" || type === "other")
      throw new TaskFailure(`${path} is no file or folder, so it has no attributes`);
    const listing = await host.run(
      sh`[ -e ${path} ] || { command -v lsattr >/dev/null && exit; }; exec lsattr -d -- ${path}`,
    );
    const [now = ""] =
      type === "absent" && listing.code === 0
        ? []
        : outputOf(listing, `read the attributes of ${path}`).split(" ");
    return concerned.map((letter) => {
      const planned = host.planned(subjectOf(path, letter));
      const isOn = planned ? planned === "on" : now.includes(letter);
      return { path, letter, isOn, wanted: sign !== "-" && letters.includes(letter) };
    });
  };
  return (await Promise.all(paths.map(ofPath))).flat();
}

function toggle({ path, letter, wanted }: Flag): PlannedSetting {
  const set = (on: boolean) => sh`chattr ${(on ? "+" : "-") + letter} -- ${path}`;
  return {
    kind: "setting",
    subject: subjectOf(path, letter),
    from: wanted ? "off" : "on",
    to: wanted ? "on" : "off",
    read: sh`flags=$(lsattr -d -- ${path}) && case \${flags%% *} in *${letter}*) echo on ;; *) echo off ;; esac`,
    apply: set(wanted),
    restore: set(!wanted),
    encloses: letter === "i" || letter === "a",
  };
}

/** Flags are cleared before the other changes and set after them, since `i` and `a` bar any change. */
export function withFlags(flags: Flag[], changes: Planned[]): Planned[] {
  const wrong = flags.filter(({ isOn, wanted }) => isOn !== wanted);
  return [
    ...wrong.filter(({ wanted }) => !wanted).map(toggle),
    ...changes,
    ...wrong.filter(({ wanted }) => wanted).map(toggle),
  ];
}

/** For changes that may write a file, which a flag would bar or not outlast. */
export function writeWithFlags(flags: Flag[], changes: PlannedPath[]): Planned[] {
  const isReplaced = (path: string) =>
    changes.some((one) => one.before.path === path && "content" in one.after);
  const lost = flags.find(({ path, isOn, wanted }) => isOn && wanted && isReplaced(path));
  if (lost) {
    throw new TaskFailure(
      `${lost.path} cannot be written while it has the attribute ${lost.letter}; clear it first, with file and attributes: -${lost.letter}`,
    );
  }
  return withFlags(flags, changes);
}

const FLAG_NAMES: Record<string, string> = {
  A: "noatime",
  a: "append",
  c: "compressed",
  C: "nocow",
  d: "nodump",
  D: "dirsync",
  e: "extents",
  E: "encrypted",
  h: "blocksize",
  i: "immutable",
  I: "indexed",
  j: "journalled",
  N: "inline",
  s: "zero",
  S: "synchronous",
  t: "notail",
  T: "blockroot",
  u: "undelete",
  X: "compressedraw",
  Z: "compresseddirty",
};

/** What `stat` returns, from a line of `lsattr -vd`. */
export function describeFlags(line: string) {
  const [version, flags = ""] = line.trim().split(/\s+/);
  const attr_flags = flags.replaceAll("-", "");
  return {
    version: version && version !== "-" ? version : null,
    attr_flags,
    attributes: [...attr_flags].flatMap((letter) => FLAG_NAMES[letter] ?? []),
  };
}
