import { pluginsFound } from "./plugins.ts";

/** Keeps what `make` returned. Sources come from playbooks, so the cache is rarely full. */
export function cached<T>(make: (source: string) => T): (source: string) => T {
  const cache = new Map<string, T>();
  return (source) => {
    const known = cache.get(source);
    if (known !== undefined) return known;
    if (cache.size >= 10_000) cache.clear();
    const plugins = pluginsFound();
    const made = make(source);
    // A plugin belongs to one playbook.
    if (pluginsFound() === plugins) cache.set(source, made);
    return made;
  };
}
