import { Refusal } from "../../../base/errors/problem.ts";
import { templatePlugin } from "../../../modules/ansible/template-plugins.ts";
import { type Plugin, TemplateError, usePlugins } from "../../../template/index.ts";
import type { Sources } from "../../sources.ts";
import { finderFor } from "./modules.ts";

/** A lookup needs a command, or a plugin its Python, in a load that only reads. No `errors=ignore` catches it. */
export class CommandNeeded extends Error {}

/** Lets templates use the filters, tests and lookups of the site's Ansible. Gives the names of those that they do. */
export function useSitePlugins(sources: Sources): ReadonlyMap<string, unknown> {
  const used = new Map<string, Plugin>();
  usePlugins((kind, name) => {
    const key = `${kind} ${name}`;
    const finder = used.has(key) ? undefined : finderFor(sources);
    if (finder instanceof Refusal)
      throw new TemplateError(`the ${kind} "${name}" is not built in`, `Ansible may have it, but ${finder.message}`);
    const plugin = finder && templatePlugin(finder, kind, name);
    if (plugin) {
      used.set(key, (...args) => {
        if (!sources.runsCommands) throw new CommandNeeded();
        return plugin(...args);
      });
    }
    return used.get(key);
  });
  return used;
}
