import type { Dict } from "../../base/values/value.ts";
import { variablesIn } from "../../yaml/variable-file.ts";
import { oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { folderFields, varsFilesIn } from "./vars-folder.ts";

export const includeVars = defineModule({
  name: "include_vars",
  summary: "Sets variables from a YAML or JSON file of the playbook's, or from a folder of them.",
  example: 'include_vars: "{{ ansible_os_family }}.yaml"',
  fields: {
    file: text("The file, looked for in vars/ and beside the playbook.").optional(),
    ...folderFields,
    hash_behaviour: oneOf(
      ["replace"],
      "A mapping replaces one of the same name. To merge them, use combine.",
    ).optional(),
    name: text("Put the variables in a mapping of this name.").optional(),
  },
  freeForm: "file",
  effect: "none",
  check(given) {
    if (!given.has("file")) return given.has("dir") ? undefined : "give file or dir";
    const other = Object.keys(folderFields).find((name) => given.has(name));
    return other && `give file or ${other}, not both`;
  },
  async inspect(args, context) {
    const named = context.source(args.file ?? args.dir ?? "", "vars");
    const sources =
      args.file === undefined
        ? varsFilesIn(named, args).map((path) => context.source(path, "vars"))
        : [named];
    return sources.map((source) => ({ path: source.path, bytes: source.read({ decrypt: false }) }));
  },
  plan({ name }, files) {
    const found: Dict = new Map(files.flatMap(({ path, bytes }) => [...variablesIn(bytes, path)]));
    const vars: Dict = name === undefined ? found : new Map([[name, found]]);
    return {
      result: { ansible_facts: vars, ansible_included_var_files: files.map(({ path }) => path) },
      vars,
    };
  },
});
