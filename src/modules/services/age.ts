import { type Command, sh } from "../../base/shell.ts";

/** Milliseconds since a time that systemd keeps, rounded up. Prints nothing if systemd does not have it. */
function since(property: string, unit: string[]): Command {
  return sh`at=$(systemctl show -p ${`${property}TimestampMonotonic`} -- ${unit}) && [ "\${at#*=}" -gt 0 ] &&
read -r up _ </proc/uptime && echo $((\${up%.*}\${up#*.}0 + 10 - \${at#*=} / 1000))`;
}

/** How long ago the unit last read its files. A reload is a change of its state. */
export function unitAge(id: string, verb: "start" | "restart" | "reload"): Command {
  return sh`case $(systemctl is-active -- ${id}) in inactive|failed) exec echo stopped ;; esac
${since(verb === "reload" ? "StateChange" : "InactiveExit", [id])}`;
}

/** How long ago systemd last read the unit files. */
export const UNIT_FILES_AGE = since("UnitsLoad", []);
