import { join } from "node:path";
import type { Problem } from "../../../base/errors/problem.ts";
import { namesIn, textOf } from "../../../modules/ansible/plugin-files.ts";
import { FILTERS, LOOKUPS, type PluginKind, TESTS } from "../../../template/index.ts";
import type { Sources } from "../../sources.ts";

const KINDS = [
  ["filter", FILTERS],
  ["test", TESTS],
  ["lookup", LOOKUPS],
] as const;

/** The names that a plugin's file seems to give. Only running it would tell for certain. */
function namesGivenBy(kind: PluginKind, folder: string, file: string): string[] {
  if (kind === "lookup") return [file.slice(0, -".py".length)];
  const method = /\bdef (?:filters|tests)\(.*?(?=^\s*(?:def|class) |$(?!\n))/ms;
  const mapping = method.exec(textOf(join(folder, file)).replaceAll("\r", ""))?.[0] ?? "";
  return [...mapping.matchAll(/["'](\w+)["']\s*:|[(,]\s*(\w+)\s*=/g)].map(
    ([, key, keyword]) => key ?? keyword ?? "",
  );
}

/** Warns of the playbook's own filters, tests and lookups that Ansible would take in the place of built-in ones. */
export function hiddenPlugins({ pluginOwners }: Sources): Problem[] {
  return [...pluginOwners].flatMap((owner) =>
    KINDS.flatMap(([kind, builtIn]) => {
      const folder = join(owner, `${kind}_plugins`);
      return namesIn(folder)
        .filter((file) => file.endsWith(".py"))
        .flatMap((file) =>
          [...new Set(namesGivenBy(kind, folder, file))]
            .filter((name) => builtIn.has(name))
            .map((name) => ({
              message: `the built-in ${kind} ${name} is used, where Ansible would use that of ${join(folder, file)}`,
              hint: "if the two differ, give the plugin another name",
              warning: true,
            })),
        );
    }),
  );
}
