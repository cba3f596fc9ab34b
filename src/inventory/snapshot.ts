import * as z from "zod";
import { Refusal } from "../base/errors/problem.ts";
import { compareText } from "../base/order.ts";
import { credentialNames, Withheld } from "../base/values/credentials.ts";
import { Encrypted } from "../base/values/encrypted.ts";
import { packedDictSchema, packValue } from "../base/values/packed.ts";
import { type Json, Unreadable, type Value } from "../base/values/value.ts";
import { type Inventory, NO_VARIABLES, type Variables } from "./inventory.ts";

export const PASSWORD_VARIABLES: ReadonlySet<string> = new Set([
  ...["", "ssh_", "paramiko_", "winrm_", "httpapi_", "become_", "sudo_", "su_", "doas_", "runas_"].flatMap(
    (kind) => [`ansible_${kind}pass`, `ansible_${kind}password`],
  ),
  ...["", "ssh_"].flatMap((kind) => [`ansible_${kind}private_key`, `ansible_${kind}private_key_passphrase`]),
]);

const texts = z.array(z.string());

/** The inventory as a run stores it. */
export const snapshotSchema = z.object({
  sources: texts,
  playbookFolder: z.string().optional(),
  ignored: texts.optional(),
  hosts: texts,
  /** Each distinct set of variables, once. */
  variables: z.array(packedDictSchema),
  /** For each host, and then for the unlisted localhost, its index in `variables`. */
  variablesOf: z.array(z.number()),
  /** Each group's name, and its hosts as ranges of indexes in `hosts`: the first, and how many. */
  groups: z.array(z.tuple([z.string(), z.array(z.tuple([z.number(), z.number()]))])),
  emptyRoles: texts.optional(),
  /** Each of its layers is a key, and an index in `variables`. */
  definition: z
    .object({
      installers: z.boolean(),
      folders: texts,
      groups: z.array(z.object({ name: z.string(), hosts: texts, children: texts })),
      layers: z.array(z.tuple([z.string(), z.number()])),
      unread: texts,
    })
    .optional(),
  /** The names of the passwords, which were left out. */
  withheld: texts,
  /** The names of the other secrets. A set that had one has an unreadable value in its place. */
  credentials: texts.optional(),
});

type Snapshot = z.output<typeof snapshotSchema>;

/** The passwords, and the variables that they are made from, as in `ansible_password: "{{ root_pw }}"`. */
export function passwordNames(sets: Pick<Variables, "get">[]): string[] {
  const candidates = new Set(PASSWORD_VARIABLES);
  const found = new Set<string>();
  for (const name of candidates) {
    for (const value of new Set(sets.map((set) => set.get(name)))) {
      // Ciphertext may be stored.
      if (value === undefined || value instanceof Encrypted) continue;
      found.add(name);
      for (const [template] of JSON.stringify(packValue(value)).matchAll(/\{[{%].*?[%}]\}/g)) {
        // Skip ansible_* names: a password's template may read the address or user, which a rollback needs.
        for (const [word] of template.matchAll(/\b(?!ansible_)[a-z_]\w*/gi)) candidates.add(word);
      }
    }
  }
  return [...found];
}

function rangesOf(indexes: number[]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const index of indexes) {
    const range = ranges.at(-1);
    if (range && range[0] + range[1] === index) range[1]++;
    else ranges.push([index, 1]);
  }
  return ranges;
}

/** Each distinct set of variables. */
export const variableSets = ({ hosts, localhost, definition }: Inventory): Variables[] => [
  ...new Set([...hosts.values(), localhost ?? NO_VARIABLES, ...(definition?.layers.values() ?? [])]),
];

const LEFT_OUT = new Unreadable("cut", "withheld");

/** The inventory as JSON, without its passwords and the variables that are named as `secret`. */
export function packInventory(
  inventory: Inventory,
  secret: ReadonlySet<string> = credentialNames(variableSets(inventory)),
): Json {
  const { definition } = inventory;
  const hosts = [...inventory.hosts.keys()];
  const perHost = [...inventory.hosts.values(), inventory.localhost ?? NO_VARIABLES];
  const sets = variableSets(inventory);
  const withheld = passwordNames(sets);
  const present = new Set<string>();
  for (const set of sets) for (const name of set.keys()) if (secret.has(name)) present.add(name);
  const credentials = [...secret].filter((name) => !withheld.includes(name) && present.has(name));
  const packed = (set: Variables) => {
    const open = [...set].filter(([name]) => !withheld.includes(name));
    return packValue(new Map(open.map(([name, value]) => [name, secret.has(name) ? LEFT_OUT : value])));
  };
  const setIndexes = new Map(sets.map((set, index) => [set, index]));
  const hostIndexes = new Map(hosts.map((host, index) => [host, index]));
  return {
    sources: [...inventory.sources],
    playbookFolder: inventory.playbookFolder,
    ignored: inventory.ignored && [...inventory.ignored],
    hosts,
    variables: sets.map(packed),
    variablesOf: perHost.map((set) => setIndexes.get(set) ?? 0),
    groups: [...inventory.groups].map(([name, members]) => [
      name,
      rangesOf(members.flatMap((host) => hostIndexes.get(host) ?? [])),
    ]),
    emptyRoles: inventory.emptyRoles && [...inventory.emptyRoles],
    definition: definition && {
      installers: definition.installers,
      folders: [...definition.folders],
      groups: definition.groups.map(({ name, hosts, children }) => ({
        name,
        hosts: [...hosts],
        children: [...children],
      })),
      layers: [...definition.layers].map(([key, set]): [string, number] => [key, setIndexes.get(set) ?? 0]),
      unread: [...definition.unread],
    },
    withheld,
    credentials: credentials.length > 0 ? credentials : undefined,
  } satisfies z.input<typeof snapshotSchema>;
}

/** For a snapshot that left out only the passwords. `behind` are names that other credentials are made from. */
export function withoutCredentials(
  snapshot: Snapshot,
  behind: string[],
): { packed: object; names: string[] } {
  const names = credentialNames(snapshot.variables, behind);
  const variables = snapshot.variables.map((set) =>
    packValue(new Map([...set].map(([name, value]) => [name, names.has(`${name}`) ? LEFT_OUT : value]))),
  );
  const credentials = [...new Set([...(snapshot.credentials ?? []), ...names])];
  return { packed: { ...snapshot, variables, credentials }, names: credentials };
}

async function readAgain(
  { sources, playbookFolder, ignored, definition }: Snapshot | Inventory,
  installers?: boolean,
): Promise<Inventory | undefined> {
  // A pipe cannot be read twice, and its name may now be the terminal's.
  if (sources.some((source) => /^\/(dev\/(stdin|fd)|proc\/)/.test(source))) return undefined;
  const { loadInventory, NoInventory } = await import("./load.ts");
  try {
    return await loadInventory(sources, {
      playbookFolder,
      ignored,
      installers,
      grows: definition && "surely",
    });
  } catch (error) {
    // A rollback must not depend on the inventory's files: keys, -k and -K still work without them.
    if (error instanceof Refusal) return error instanceof NoInventory ? error.hostless : undefined;
    throw error;
  }
}

/** Whether its sources still give the same hosts, groups and variables. */
export async function isAsItWas(inventory: Inventory): Promise<boolean> {
  const textOf = ({ hosts, groups }: Inventory) =>
    JSON.stringify([
      [...groups],
      [...hosts].map(([host, set]) => [
        host,
        packValue(new Map([...set].sort(([a], [b]) => compareText(a, b)))),
      ]),
    ]);
  // Whether the installers' group names were translated is not kept.
  for (const installers of [false, true]) {
    const now = await readAgain(inventory, installers);
    if (now && textOf(now) === textOf(inventory)) return true;
  }
  return false;
}

/** The site as it was packed, with the secrets that its sources hold now, or else that `own` does. */
export async function unpackInventory(snapshot: Snapshot, own?: Inventory): Promise<Inventory> {
  const { sources, playbookFolder, hosts, withheld, credentials = [] } = snapshot;
  const sets = snapshot.variables.map(
    (set) => new Map([...set].map(([name, value]) => [String(name), value])),
  );
  const current = own ?? (withheld.length + credentials.length > 0 ? await readAgain(snapshot) : undefined);
  const isCredential = new Set(credentials);
  const credentialsOf = sets.map((set) => [...set.keys()].filter((name) => isCredential.has(name)));
  const restored = (set: number | undefined, now: Variables | undefined): Variables => {
    const kept = sets[set ?? 0] ?? NO_VARIABLES;
    const secrets: [string, Value][] = [...(now ?? [])].filter(([name]) => withheld.includes(name));
    for (const name of credentialsOf[set ?? 0] ?? []) {
      const value = now?.get(name);
      secrets.push([name, value === undefined ? new Withheld(name, "the inventory") : value]);
    }
    return secrets.length > 0 ? new Map([...kept, ...secrets]) : kept;
  };
  const layersNow = current?.definition?.layers;
  const setsNow = current && withheld.length > 0 ? variableSets(current) : [];
  const lost = withheld.filter((name) => !setsNow.some((set) => set.has(name)));
  return {
    sources,
    playbookFolder,
    lostPasswords: lost.length > 0 ? lost : undefined,
    hosts: new Map(
      hosts.map((host, index) => [host, restored(snapshot.variablesOf[index], current?.hosts.get(host))]),
    ),
    groups: new Map(
      snapshot.groups.map(([name, ranges]) => [
        name,
        ranges.flatMap(([first, count]) => hosts.slice(first, first + count)),
      ]),
    ),
    emptyRoles: snapshot.emptyRoles,
    localhost: restored(snapshot.variablesOf[hosts.length], current?.localhost),
    ...(snapshot.definition && {
      definition: {
        ...snapshot.definition,
        layers: new Map(
          snapshot.definition.layers.map(([key, set]) => [key, restored(set, layersNow?.get(key))]),
        ),
      },
    }),
  };
}
