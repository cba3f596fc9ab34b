import { type Command, sh } from "../../base/shell.ts";
import type { PlannedSetting } from "../../changes/setting/change.ts";

/** Comes before a script that calls an administrator's programs, which a plain login may not find. */
export const WITH_SBIN: Command = sh`PATH=$PATH:/usr/sbin:/sbin; export LC_ALL=C; `;

/** A setting whose `apply` fails unless it then reads as planned. `functions` comes before each of its scripts. */
export function checkedSetting(functions: Command, setting: Omit<PlannedSetting, "kind">): PlannedSetting {
  const { subject, to, read, apply, restore } = setting;
  const lead = sh`${WITH_SBIN}${functions}`;
  const complain = sh`printf '%s is %s, and should be %s\\n' ${subject} "\${now:-unknown}" ${to} >&2`;
  return {
    ...setting,
    kind: "setting",
    read: sh`${lead}${read}`,
    apply: sh`${lead}{ ${apply}; } || exit; now=$(${read}); [ "$now" = ${to} ] || { ${complain}; exit 1; }`,
    restore: restore && sh`${lead}${restore}`,
  };
}
