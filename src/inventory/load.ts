import { dirname, resolve } from "node:path";
import { Refusal } from "../base/errors/problem.ts";
import { keyring } from "../base/vault/keyring.ts";
import { InventoryBuilder } from "./builder.ts";
import { readText, statOf } from "./files.ts";
import { definitionOf } from "./growing.ts";
import { emptyInventory, type Inventory } from "./inventory.ts";
import { splitOutsideBrackets } from "./range.ts";
import { resolveInventory } from "./resolve.ts";
import { readEtcHosts } from "./sources/etc-hosts.ts";
import { type PathOptions, readPath } from "./sources/path.ts";
import { openVariableFolder } from "./variable-folder.ts";

const DEFAULT_PATHS = ["inventory/hosts.yaml", "/etc/runbook/inventory"];
const ETC_HOSTS = "/etc/hosts";
const HOW_TO_NAME = "name a file or folder with -i, or list the hosts: -i 'ncn-m[001-003],ncn-w001'";

/** No inventory was given or found. A playbook that runs only on localhost can use `hostless`. */
export class NoInventory extends Refusal {
  constructor(readonly hostless: Inventory = emptyInventory) {
    super({
      message: `no inventory: there is no ./${DEFAULT_PATHS.join(" or ")}, and ${ETC_HOSTS} names no NCN`,
      hint: HOW_TO_NAME,
    });
  }
}

function defaultSources(): string[] {
  const found = process.env.RUNBOOK_INVENTORY || DEFAULT_PATHS.find(statOf);
  return found ? [found] : [];
}

function readList(builder: InventoryBuilder, source: string): void {
  if (source.includes("/") || !/[,[]/.test(source)) {
    const hint = /^[\w.-]+$/.test(source)
      ? `for a host of that name, add a comma: -i ${source},`
      : HOW_TO_NAME;
    throw new Refusal({ message: `there is no inventory file or folder "${source}"`, hint });
  }
  for (const entry of splitOutsideBrackets(source, /[,\s]/)) {
    builder.addHosts(builder.ungrouped, entry, { file: "--inventory" });
  }
}

/** The last check for a value that ssh would take for an option. */
function checkAddresses({ hosts }: Inventory): void {
  for (const [host, variables] of hosts) {
    for (const name of ["ansible_host", "ansible_ssh_host", "ansible_user", "ansible_ssh_user"]) {
      const value = variables.get(name);
      if (typeof value !== "string" || !value.startsWith("-")) continue;
      const hint = "options for ssh go in ansible_ssh_common_args";
      throw new Refusal({ message: `the ${name} of ${host} starts with a dash`, hint });
    }
  }
}

/** Reads the sources in order, or with none the first default that is there. `installers: false` leaves their group names untranslated. */
export async function loadInventory(
  given: readonly string[],
  options: PathOptions & { playbookFolder?: string; installers?: boolean; grows?: "surely" | "perhaps" } = {},
): Promise<Inventory> {
  const builder = new InventoryBuilder();
  const sources: string[] = [];
  const folders: string[] = [];
  for (const source of given.length > 0 ? given : defaultSources()) {
    const stats = statOf(source);
    const path = stats && resolve(source);
    sources.push(path ?? source);
    if (path) {
      folders.push(stats.isDirectory() ? path : dirname(path));
      await readPath(builder, path, options);
    } else readList(builder, source);
  }
  if (sources.length === 0 && statOf(ETC_HOSTS)) {
    readEtcHosts(builder, readText(ETC_HOSTS), ETC_HOSTS);
    if (builder.hosts.size > 0) sources.push(ETC_HOSTS);
  }

  const playbookFolder = options.playbookFolder === undefined ? undefined : resolve(options.playbookFolder);
  if (playbookFolder) folders.push(playbookFolder);
  const inventory = {
    sources,
    playbookFolder,
    ignored: options.ignored,
    ...resolveInventory(builder, folders.map(openVariableFolder), options.installers),
    ...(options.grows && {
      definition: definitionOf(builder, folders, { ...options, readsAll: options.grows === "surely" }),
    }),
  };
  if (sources.length === 0) throw new NoInventory(inventory);
  const isWhole = !options.skipsPrograms && keyring().passedOver.length === 0;
  if (isWhole && builder.hosts.size === 0 && builder.all.variables.size === 0) {
    throw new Refusal({ message: `the inventory ${sources.join(" and ")} names no host`, hint: HOW_TO_NAME });
  }
  checkAddresses(inventory);
  return inventory;
}
