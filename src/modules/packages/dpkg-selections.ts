import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { outputOf } from "../../host/replies/output.ts";
import { field, oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";

const subjectOf = (name: string) => `selection of package ${name}`;
const selectionOf = (name: string) => sh`dpkg --get-selections ${name} | { read -r _ word; echo "$word"; }`;

/** dpkg only warns of a package that it does not know. */
const select = (name: string, selection: string) =>
  sh`echo ${name} ${selection} | dpkg --set-selections && [ "$(${selectionOf(name)})" = ${selection} ]`;

export const dpkgSelections = defineModule({
  name: "dpkg_selections",
  summary: "Puts a Debian package on hold, or takes it off.",
  notes: "Returns `before` and `after`. It installs and removes nothing.",
  example: "dpkg_selections:\n  name: kubelet\n  selection: hold",
  fields: {
    name: field("text", "The package.", "a package's name", (value) =>
      typeof value === "string" && /^[a-z0-9][a-z0-9+.:-]*$/.test(value) ? value : undefined,
    ),
    selection: oneOf(["install", "hold", "deinstall", "purge"], "What dpkg is to do with it."),
  },
  effect: "changes",
  async inspect({ name }, { host }) {
    const read = await host.run(sh`dpkg --version >/dev/null && ${selectionOf(name)}`);
    return host.planned(subjectOf(name)) ?? outputOf(read, `read the selection of ${name}`).trim();
  },
  plan({ name, selection: to }, from) {
    if (!from) throw new TaskFailure(`dpkg has no package named ${name}`);
    const change = {
      subject: subjectOf(name),
      from,
      to,
      read: selectionOf(name),
      apply: select(name, to),
      restore: select(name, from),
    };
    return {
      result: { before: from, after: to },
      changes: from === to ? [] : [{ kind: "setting", ...change }],
    };
  },
});
