import { TaskFailure } from "../../base/errors/task-failure.ts";
import { field, flag, notBoth, oneOf, options, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";
import { describe } from "./common/attributes.ts";
import { editFields, openForEdit, planEdit } from "./common/edit.ts";
import { flagFields } from "./common/flags.ts";
import { inspectPath, pathField, resultPath } from "./common/paths.ts";
import { editLines } from "./common/text.ts";
import { type Condition, editIni } from "./ini-text.ts";

const condition = options("", {
  option: text(""),
  value: text("").optional(),
  values: textList("").optional(),
});

const conditions = field<Condition[]>(
  "list",
  "Picks one of several sections of that name: each item has an `option`, and may have a `value` or `values`.",
  'a list of mappings, each with "option" and at most one of "value" and "values"',
  (list) => {
    if (!Array.isArray(list)) return undefined;
    const read = list.flatMap((item) => {
      const { option, value, values } = condition.check(item).value ?? {};
      if (option === undefined || (value !== undefined && values)) return [];
      return { option, values: value === undefined ? (values ?? []) : [value] };
    });
    return read.length === list.length ? read : undefined;
  },
);

const { validate: _, ...fileFields } = editFields;

export const iniFile = defineModule({
  name: "ini_file",
  summary: "Sets or removes an option, or a section, in an INI file.",
  notes: "The other lines stay as they are. Returns msg, path, backup_file and the file's attributes.",
  example: "ini_file:\n  path: /etc/queue.ini\n  section: pool\n  option: size\n  value: 200",
  fields: {
    ...fileFields,
    ...flagFields,
    path: pathField("The file to edit.").alias("dest"),
    section: text("The section. Without it, the option stands before the first one.").optional(),
    section_has_values: conditions.optional(),
    option: text("The option. Without it, the task is about the whole section.").optional(),
    value: text("Its value.").optional(),
    values: textList("Its values, each on a line of its own.").optional(),
    state: oneOf(["present", "absent"], "Whether it should be there.").default("present"),
    exclusive: flag("Replace or remove the option's lines that have other values too.").default(true),
    no_extra_spaces: flag("Write no spaces around the equals sign.").default(false),
    ignore_spaces: flag("Leave a line that differs only in those spaces.").default(false),
    allow_no_value: flag("Allow an option with no value and no equals sign.").default(false),
    modify_inactive_option: flag("Put the option in place of one that is commented out.").default(true),
    create: flag("Make the file if it is missing.").default(true),
    follow: flag("false refuses a link at path. Otherwise the file that it points at is edited.").optional(),
  },
  effect: "changes",
  check: notBoth("value", "values"),
  async inspect(args, { host }) {
    if (args.follow === false && (await inspectPath(host, args.path)).type === "link")
      throw new TaskFailure(
        `${args.path} is a link, which ini_file does not replace; follow: true edits its file`,
      );
    return openForEdit({ ...args, validate: undefined }, host);
  },
  plan(args, edit) {
    const values = [...new Set(args.value === undefined ? args.values : [args.value])];
    if (args.state === "present" && values.length === 0 && !args.allow_no_value)
      throw new TaskFailure(
        'ini_file needs "value" or "values", unless state is absent or allow_no_value is set',
      );
    if (args.section_has_values?.length && !args.section)
      throw new TaskFailure("section_has_values needs a section");
    const path = resultPath(args.path, edit.before);
    let [msg, size] = ["OK", edit.before.size];
    const { result, changes } = planEdit(edit, (old) => {
      // Ansible begins a new file with an empty line.
      const start = old || "\n";
      let said = "";
      const text = editLines(start, (lines) => {
        const edited = editIni(lines, { ...args, values });
        said = edited.msg;
        return edited.lines;
      });
      if (text === start) return { text: old, msg };
      [msg, size] = [said, (size ?? 0) + Buffer.byteLength(text) - Buffer.byteLength(old)];
      return { text, msg };
    });
    if (size === undefined) return { result: { msg, path } };
    const attributes = describe({ ...edit.before, size }, "file", edit.wanted);
    return { result: { msg, path, backup_file: result.backup_file, ...attributes }, changes };
  },
});
