import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { flag, integer, oneOf } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { freeNumber, readDefaults } from "./defaults.ts";
import { addGroup, removeGroup, renumberGroup, requireFree } from "./group-changes.ts";
import { nameField } from "./setting.ts";
import { Tables } from "./tables.ts";

export const group = defineModule({
  name: "group",
  summary: "Makes, renumbers or removes a group.",
  notes:
    "Runs the host's `groupadd` and its kin. A rollback brings a removed group back with its members, and " +
    "leaves a new one that somebody has joined since. Returns name, state, gid and system.",
  example: "group:\n  name: ops\n  gid: 1600",
  fields: {
    name: nameField("The group."),
    state: oneOf(["present", "absent"], "Whether it should exist.").default("present"),
    gid: integer("Its number. By default, a new group gets the next free one.").optional(),
    system: flag("Take a new group's number from the system range.").default(false),
    non_unique: flag("Allow a gid that another group has.").default(false),
    gid_min: integer("In place of GID_MIN in login.defs.").optional(),
    gid_max: integer("In place of GID_MAX in login.defs.").optional(),
    force: flag("Remove it even if it is a user's first group.").default(false),
    local: flag("Look for it only in /etc/group, and not in a directory.").default(false),
  },
  effect: "changes",
  async inspect({ name, gid, state, system, gid_min: min, gid_max: max, local }, { host }) {
    const tables = await Tables.read(host, name, {
      passwd: [],
      group: [name, ...(gid === undefined ? [] : [`${gid}`])],
    });
    const row = tables.named("group", name, local);
    if (gid !== undefined || state === "absent" || row) return { tables, row, gid: gid ?? Number(row?.[2]) };
    return {
      tables,
      row,
      gid: await freeNumber(host, "group", await readDefaults(host), { system, min, max }),
    };
  },
  plan({ name, state, system, non_unique: shared, force, gid: given }, { row, gid, ...facts }) {
    const tables = facts.tables.copy();
    if (shared && given === undefined) throw new TaskFailure("non_unique needs a gid");
    if (state === "absent") {
      if (!row) return { result: { name, state } };
      tables.requireLocal("group", name);
      const user = tables.local("passwd").find((one) => one[3] === row[2])?.[0];
      if (user && !force)
        throw new TaskFailure(`${name} is the first group of ${user}; force: true removes it all the same`);
      return { result: { name, state }, changes: [removeGroup(tables, row, force)] };
    }
    const result = { name, state, system, gid };
    if (row?.[2] === `${gid}`) return { result };
    if (row) tables.requireLocal("group", name);
    if (!shared) requireFree(tables, "group", gid);
    return {
      result,
      changes: [row ? renumberGroup(tables, row, gid) : addGroup(tables, name, gid, { system, shared })],
    };
  },
});
