import type { Value } from "../base/values/value.ts";
import type { Scope } from "./scope.ts";

export type PluginKind = "filter" | "test" | "lookup";

/** For a filter or a test, the first argument is its input. Only a lookup has a scope. */
export type Plugin = (args: Value[], named: ReadonlyMap<string, Value>, scope?: Scope) => Value;

export type PluginSource = (kind: PluginKind, name: string) => Plugin | undefined;

let source: PluginSource | undefined;
let found = 0;

/** Says where to look for what is not built in, from now on. */
export function usePlugins(next: PluginSource): void {
  source = next;
}

export function findPlugin(kind: PluginKind, name: string): Plugin | undefined {
  const plugin = source?.(kind, name);
  if (plugin) found++;
  return plugin;
}

/** It grows whenever a plugin is found. */
export const pluginsFound = () => found;
