import type { Value } from "../../base/values/value.ts";
import {
  FACT_NAMES,
  type FactGroup,
  factOfInterface,
  groupOf,
  groupsWith,
  subsetOf,
  whyLacking,
} from "../../modules/system/facts/names.ts";
import { TemplateError } from "../../template/index.ts";
import type { HostMemory } from "./site.ts";

/** An expression reads a fact of a group that has not been gathered from its host yet. */
export class FactsNeeded extends Error {
  constructor(
    readonly host: string,
    readonly group: FactGroup,
  ) {
    super(`the facts of ${host} are needed`);
  }
}

/** Settings that a template may test for. Asking whether they name an interface could need the login that they are for. */
const SETTINGS =
  /^(host|port|user|password|connection|timeout|managed|private_key(_file)?|(ssh|become|sudo|python|shell|remote|play|parent|loop|index|failed)(_.*)?)$/;

/** One host's facts, as expressions read them. */
export class HostFacts {
  constructor(
    private readonly host: string,
    private readonly memory: HostMemory,
    /** In a scenario, which has no host to ask: sets this fact, or all that it has. False if the host is down. */
    private readonly answer?: (name?: string) => boolean,
  ) {}

  /** Throws `FactsNeeded` if the group may be gathered, and has not been. */
  private need(group: FactGroup, name?: string): void {
    const { gathering } = this.memory;
    if (gathering !== "allowed" && gathering?.has(group) !== false) return;
    if (!this.answer?.(name)) throw new FactsNeeded(this.host, group);
  }

  names(): string[] {
    const { subsets } = this.memory;
    for (const group of groupsWith((name) => subsets.has(subsetOf(name)), subsets.has("network")))
      this.need(group);
    return [...new Set([...this.memory.gathered.keys(), ...this.memory.bareFacts.keys()])].map(String);
  }

  /** A fact that has the same name on every host, or one that a task has set. */
  named(name: string): Value | undefined {
    const { gathered, gathering } = this.memory;
    const group = groupOf(name);
    if (gathering && FACT_NAMES.has(name) && !this.memory.subsets.has(subsetOf(name)))
      return gathered.get(name);
    if (group && !gathered.has(name)) this.need(group, name);
    if (gathered.has(name)) return gathered.get(name);
    const hasFacts = gathering !== undefined || (!group && gathered.has("system"));
    if (name === "module_setup") return hasFacts || undefined;
    const why = hasFacts && whyLacking(name);
    if (!why) return undefined;
    throw new TemplateError(`Ansible has the fact "${name}", but ${why}`, "read it with a command");
  }

  /** The facts of the interface that has this name, if there is one. */
  ofInterface(name: string): Value | undefined {
    if (FACT_NAMES.has(name) || SETTINGS.test(name)) return undefined;
    if (!this.memory.subsets.has("network")) return this.memory.gathered.get(name);
    if (!this.memory.gathered.has("interfaces")) this.need("common");
    const names = this.memory.gathered.get("interfaces");
    if (Array.isArray(names) && names.some((one) => factOfInterface(String(one)) === name))
      this.need("interfaces", name);
    return this.memory.gathered.get(name);
  }

  /** By its key in `ansible_facts`. */
  keyed(name: string): Value | undefined {
    const { bareFacts } = this.memory;
    return bareFacts.has(name) ? bareFacts.get(name) : (this.named(name) ?? this.ofInterface(name));
  }

  /** What a module such as `service_facts` has set is a variable without the prefix too. */
  unprefixed(name: string): Value | undefined {
    if (name === "module_setup") return this.named(name);
    const { gathered, bareFacts, prefixedFacts } = this.memory;
    if (bareFacts.has(name)) return bareFacts.get(name);
    const value = FACT_NAMES.has(name) || prefixedFacts.has(name) ? undefined : gathered.get(name);
    const isInterface =
      value instanceof Map && (value.has("ipv4") || (value.has("device") && value.has("mtu")));
    return isInterface ? undefined : value;
  }
}
