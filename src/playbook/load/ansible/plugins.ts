import { Refusal } from "../../../base/errors/problem.ts";
import { whyMaybeMissed } from "../../../modules/ansible/plugin-files.ts";
import { templatePlugin } from "../../../modules/ansible/template-plugins.ts";
import { type Plugin, type PluginKind, TemplateError, usePlugins } from "../../../template/index.ts";
import type { Sources } from "../../sources.ts";
import { finderFor } from "./modules.ts";

/** A lookup needs a command, or a plugin its Python, in a load that only reads. No `errors=ignore` catches it. */
export class CommandNeeded extends Error {}

/** What the playbooks loaded so far use. `diagnose` loads many before it runs any. */
const usedByAny = new Map<string, Plugin>();

function findIn(sources: Sources, kind: PluginKind, name: string): Plugin | undefined {
  const finder = finderFor(sources);
  const plugin = finder instanceof Refusal ? undefined : finder && templatePlugin(finder, kind, name);
  const doubt =
    finder instanceof Refusal ? `Ansible may have it, but ${finder.message}` : finder && whyMaybeMissed();
  if (plugin || !doubt) return plugin;
  throw new TemplateError(`the ${kind} "${name}" is not built in`, doubt);
}

/**
 * Lets a playbook's templates use the filters, tests and lookups of the site's Ansible, while it loads and
 * afterwards. `plugins` names those that its files use.
 */
export function withSitePlugins<T>(sources: Sources, load: () => T): T & { plugins: string[] } {
  const used = new Map<string, Plugin>();
  let isLoading = true;
  usePlugins((kind, name) => {
    const key = `${kind} ${name}`;
    const plugin =
      used.get(key) ?? (isLoading ? undefined : usedByAny.get(key)) ?? findIn(sources, kind, name);
    if (!plugin) return undefined;
    for (const known of [used, usedByAny]) known.set(key, plugin);
    return (...args) => {
      if (isLoading && !sources.runsCommands) throw new CommandNeeded();
      return plugin(...args);
    };
  });
  try {
    return { ...load(), plugins: [...used.keys()] };
  } finally {
    isLoading = false;
  }
}
