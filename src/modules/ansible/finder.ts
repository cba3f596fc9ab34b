import { statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Value } from "../../base/values/value.ts";
import { type Installation, PLUGIN_KINDS, type PluginKind } from "./installation.ts";
import { namesIn, textOf, valueAt, withSubfolders, yamlIn } from "./plugin-files.ts";

type Kind = Exclude<PluginKind, "collections" | "module_utils"> | "doc_fragments";

export interface Plugin {
  /** A name that leads Ansible to it, whatever the `collections` keyword says. */
  name: string;
  file: string;
  /** It is part of ansible-core. */
  isCore: boolean;
}

const CORE = "ansible.builtin";
const MOST_REDIRECTS = 10;
/** Files in a `library` that are not modules. */
const NO_MODULE = /\.(pyc|pyo|swp|bak|rpm|md|txt|rst|ya?ml|ini|ps1)$|~$/;

const routings = new Map<string, Value>();

function routingIn(file: string): Value | undefined {
  if (!routings.has(file)) routings.set(file, yamlIn(textOf(file)));
  return valueAt(routings.get(file), "plugin_routing");
}

function fileIn(folder: string, kind: Kind, name: string): string | undefined {
  const files = namesIn(folder).filter((file) =>
    kind === "modules" ? !NO_MODULE.test(file) : file.endsWith(".py"),
  );
  const paths = files.map((file) => join(folder, file));
  if (kind === "filter" || kind === "test") {
    // One file holds many, in a mapping that only running it would give for certain.
    const key = new RegExp(
      `["']${name}["']\\s*[:\\]]|[(,]\\s*${name}\\s*=\\s*(?:[\\w.]+\\s*[,)]|lambda\\b|(?:functools\\.)?partial\\()`,
    );
    return paths.find((path) => key.test(/^class (?:Filter|Test)Module\b.*/ms.exec(textOf(path))?.[0] ?? ""));
  }
  const isNamed = (path: string) => basename(path).replace(/\.\w+$/, "") === name;
  return paths.find((path) => isNamed(path) && statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** Finds plugins where Ansible would, for a playbook that has reached these folders of playbooks and roles. */
export class PluginFinder {
  constructor(
    readonly ansible: Installation,
    private readonly owners: readonly string[],
  ) {}

  /** The playbook's own folders of this kind, and then the configured ones. */
  folders(kind: PluginKind): string[] {
    const own = this.owners.map((owner) => join(owner, PLUGIN_KINDS[kind].folder));
    return [...own, ...this.ansible.folders(kind)].filter((folder) => namesIn(folder).length > 0);
  }

  /** `collections` is the task's keyword. */
  find(kind: Kind, name: string, collections: readonly string[] = []): Plugin | undefined {
    if (!/^[\w-]+$|^\w+(\.\w+){2,}$/.test(name)) return undefined;
    if (name.includes(".")) return this.qualified(kind, name, 0);
    for (const collection of [...collections, "ansible.legacy"]) {
      const found = this.qualified(kind, `${collection}.${name}`, 0);
      if (found) return found;
    }
    return undefined;
  }

  /** The action plugin that a collection runs in the place of one of its modules. */
  routedAction(module: string): Plugin | undefined {
    const [namespace, collection, ...rest] = module.split(".");
    const action = valueAt(
      this.routing(`${namespace}.${collection}`),
      "modules",
      rest.join("."),
      "action_plugin",
    );
    return typeof action === "string" ? this.find("action", action) : undefined;
  }

  /** The names of modules, for a suggestion: those of the name's collection, or else the short ones. */
  modulesLike(name: string): string[] {
    const collection = name.split(".").slice(0, -1).join(".");
    const folders = collection
      ? [this.pluginsOf(collection, "modules") ?? ""]
      : [...this.folders("modules"), join(this.ansible.core, "modules")];
    const names = folders.flatMap(namesIn).map((file) => file.replace(/\.\w+$/, ""));
    return names.map((one) => (collection ? `${collection}.${one}` : one));
  }

  hasCollection(collection: string): boolean {
    return this.pluginsOf(collection, "modules") !== undefined;
  }

  rootOf(collection: string): string | undefined {
    return [...this.folders("collections"), ...this.ansible.pythonPath]
      .map((folder) => join(folder.replace(/\/ansible_collections\/?$/, ""), "ansible_collections"))
      .map((folder) => join(folder, ...collection.split(".")))
      .find((folder) => namesIn(folder).length > 0);
  }

  private pluginsOf(collection: string, kind: Kind): string | undefined {
    if (collection === CORE || collection === "ansible.legacy")
      return join(this.ansible.core, kind === "modules" ? "" : "plugins", kind);
    const root = this.rootOf(collection);
    return root && join(root, "plugins", kind);
  }

  private routing(collection: string): Value | undefined {
    if (collection === CORE) return routingIn(join(this.ansible.core, "config/ansible_builtin_runtime.yml"));
    const root = this.rootOf(collection);
    return root && routingIn(join(root, "meta/runtime.yml"));
  }

  private qualified(kind: Kind, name: string, redirects: number): Plugin | undefined {
    const [namespace, second, ...path] = name.split(".");
    const [collection, short = ""] = [`${namespace}.${second}`, path.at(-1)];
    if (collection === "ansible.legacy") {
      const folders =
        kind === "doc_fragments" ? [] : this.folders(kind).flatMap((one) => withSubfolders(one));
      const file = folders.map((folder) => fileIn(folder, kind, short)).find(Boolean);
      return file
        ? { name: short, file, isCore: false }
        : this.qualified(kind, `${CORE}.${short}`, redirects);
    }
    const folder = this.pluginsOf(collection, kind);
    if (!folder) return undefined;
    const file = fileIn(join(folder, ...path.slice(0, -1)), kind, short);
    const plugin = file ? { name, file, isCore: collection === CORE } : undefined;
    // The core's long table names only what has left it.
    if (plugin?.isCore) return plugin;
    const route = valueAt(this.routing(collection), kind, path.join("."));
    if (valueAt(route, "tombstone") !== undefined) return undefined;
    const redirect = valueAt(route, "redirect");
    if (typeof redirect !== "string") return plugin;
    return redirects < MOST_REDIRECTS ? this.qualified(kind, redirect, redirects + 1) : undefined;
  }
}
