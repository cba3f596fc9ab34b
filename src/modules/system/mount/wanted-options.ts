import { type Command, sh } from "../../../base/shell.ts";
import { escaped } from "./fstab.ts";
import { isBind, type Mount } from "./table.ts";

/** The options that every kind of mount has, each with whether the kernel is then to list a word. */
function wantedFlags(opts: string): Map<string, boolean> {
  const wanted = new Map<string, boolean>();
  const words = opts.split(",");
  for (const word of words) {
    const [, no, flag] = /^(no)?(exec|suid|dev|diratime)$/.exec(word) ?? [];
    if (flag) wanted.set(`no${flag}`, no !== undefined);
    else if (word === "ro" || word === "rw") wanted.set("ro", word === "ro");
    // These imply some of the flags above, and overrule what comes before them.
    else if (/^(users?|owner|group)$/.test(word))
      for (const one of ["noexec", "nosuid", "nodev"]) wanted.delete(one);
  }
  const [times, ...others] = new Set(words.filter((word) => /^(no|(no)?(rel|strict))?atime$/.test(word)));
  if (times && others.length === 0 && /^(no|rel|strict)atime$/.test(times))
    for (const one of ["noatime", "relatime"]) wanted.set(one, one === times);
  return wanted;
}

const ROOT_FORMATS = { mode: "%a", uid: "%u", gid: "%g" };

/** `mount` exits with 0 for options that the kernel passes over. These checks fail for those that can be read. */
export function expectOptions({ point, type }: Mount, opts: string): Command {
  const flags = [...wantedFlags(opts)].map(
    ([word, isListed]) => sh`expect_flag ${escaped(point)} ${word} ${isListed ? "with" : "without"}`,
  );
  const root = Object.entries(type === "tmpfs" && !isBind(opts) ? ROOT_FORMATS : {}).flatMap(
    ([key, format]) => {
      const value = [...opts.matchAll(new RegExp(`(?<=^|,)${key}=0*(\\d+)(?=,|$)`, "g"))].at(-1)?.[1];
      return value ? sh`expect_root ${point} ${key} ${format} ${value}` : [];
    },
  );
  return sh`${[...flags, ...root].map((check) => sh`${check} &&`)} :`;
}
