import type { Dict, Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";

interface Lack {
  /** Keys that together mark such a mapping. A result has nothing else to be known by once it is stored. */
  marks: string[];
  fields: string[];
  instead: string;
}

/** The fields that Ansible gives and runbook does not. Reading one fails, as a `default` would hide the difference. */
const LACKS: Lack[] = [
  {
    marks: ["ansible_loop_var", "changed", "failed"],
    fields: ["invocation"],
    instead: "use the result's item",
  },
  {
    marks: ["changed", "cmd", "rc", "stdout_lines"],
    fields: ["start", "end", "delta"],
    instead: "a probe is not timed, nor a command that ended while its run was interrupted",
  },
  {
    marks: ["changed", "dest", "md5sum", "mode"],
    fields: ["src"],
    instead: "no temporary copy is left on the host",
  },
  { marks: ["changed", "state", "mode", "uid"], fields: ["size"], instead: "use stat" },
  {
    marks: ["changed", "user_input", "echo"],
    fields: ["start", "stop", "delta", "stdout"],
    instead: "use now() before and after the pause",
  },
  {
    marks: ["changed", "match_groups", "search_regex"],
    fields: ["mode", "owner", "group", "uid", "gid", "size"],
    instead: "use stat",
  },
  { marks: ["iso8601", "tz", "tz_offset"], fields: ["tz_dst"], instead: "use tz or tz_offset" },
];

/** For a key that the mapping does not have. */
export function refuseIfLacking(owner: Dict, key: Value): void {
  const lack = LACKS.find(
    ({ marks, fields }) => fields.some((field) => field === key) && marks.every((mark) => owner.has(mark)),
  );
  if (lack) fail(`Ansible gives "${key}" here, and runbook does not`, lack.instead);
}
