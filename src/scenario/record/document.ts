import { Document, isScalar, Scalar, visit } from "yaml";
import { groupBy } from "../../base/group.ts";
import { HIDDEN } from "../../base/secrets.ts";
import { type Dict, Float, Unreadable, type Value } from "../../base/values/value.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { entriesOf } from "../compare.ts";
import type { TaskList } from "../model.ts";
import { type Entry, keyOf, type Trace } from "../trace.ts";

// The parts of a scenario's file, as data that is ready to be written.

const FLOW_WIDTH = 70;

/** A value as the YAML library takes it. */
export function plain(value: Value): unknown {
  if (value instanceof Unreadable) return HIDDEN;
  if (value instanceof Float) return Object.assign(new Scalar(value.value), { minFractionDigits: 1 });
  if (Array.isArray(value)) return value.map(plain);
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, plain(item)])) : value;
}

/** Equal data gives equal text. */
export const textOf = (data: unknown) =>
  JSON.stringify(data, (_, one) =>
    one instanceof Map ? [...one] : typeof one === "bigint" ? `${one}` : one,
  );

/** Short collections go on one line. */
export function documentText(data: object, comment: string): string {
  const document = new Document(data, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, path) {
      const isTop = path.length < 4 && !node.items.every(isScalar);
      if (!isTop && JSON.stringify(node).length < FLOW_WIDTH) node.flow = true;
    },
  });
  return `${comment.replace(/^/gm, "# ")}\n${document.toString({ lineWidth: 0, directives: false })}`;
}

/** Groups, and the variables that the playbook may read. How to log in is of no use to a scenario. */
export function hostsPart({ groups, hosts, emptyRoles = [] }: Inventory, mentioned: ReadonlySet<string>) {
  const isKept = ([name, value]: [string, Value]) =>
    (name === "ansible_host" || mentioned.has(name)) && !(value instanceof Unreadable);
  const variables = [...hosts].map(([host, set]) => [host, new Map([...set].filter(isKept))] as const);
  const named = [...groups].filter(([name]) => !["all", "ungrouped", ...emptyRoles].includes(name));
  const all = variables.some(([, set]) => set.size > 0)
    ? { hosts: new Map(variables.map(([host, set]) => [host, plain(set)])) }
    : [...hosts.keys()];
  return hosts.size === 0 ? undefined : new Map<string, unknown>([["all", all], ...named]);
}

/** Facts by the hosts that share them. */
export function factsPart(byHost: Map<string, Dict>) {
  const alike = groupBy([...byHost], ([, facts]) => textOf(plain(facts)));
  const parts = [...alike.values()].map(
    (same) => [foldHosts(same.map(([host]) => host)), plain(same[0][1])] as const,
  );
  return parts.length > 0 ? new Map(parts) : undefined;
}

/** Of a step that was run again, the last try. */
function lastTries(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [keyOf(entry.step, entry.host), entry])).values()];
}

/**
 * What the real run did. `replayed` gives its order, which a resume may have mixed up, and the commands as they
 * are rendered with the scenario's inputs.
 */
export function expectPart(real: Trace, replayed: Trace): object {
  const latest = new Set([...lastTries(real.tasks), ...real.undos]);
  const listOf = (list: TaskList) => {
    const others = new Map(entriesOf(replayed, list).map((entry) => [keyOf(entry.step, entry.host), entry]));
    const entries = entriesOf(real, list)
      .filter((entry) => latest.has(entry))
      .map((entry) => {
        const again = others.get(keyOf(entry.step, entry.host));
        const commands =
          list === "failed" ? [] : (again?.calls.flatMap(({ command }) => command ?? []) ?? []);
        const isSecret = again?.calls.some((call) => call.isSecret);
        // One with the time or a random value in it would differ at every test.
        const isSame = textOf(again?.subjects) === textOf(entry.subjects);
        const command =
          again?.node?.retry || isSecret || !isSame || commands.length === 0 ? undefined : commands;
        return { ...entry, order: again?.order ?? Number.POSITIVE_INFINITY, command };
      })
      .sort((one, other) => one.order - other.order);
    const together = groupBy(entries, ({ step, order, command }) => textOf([step, order, command]));
    return [...together.values()].map((same) => {
      const [{ task, command }] = same;
      return {
        task,
        hosts: foldHosts(same.map(({ host }) => host)),
        command: command?.length === 1 ? command[0] : command,
      };
    });
  };
  const found = [...latest].flatMap(({ host, findings }) => findings.map((says) => ({ host, says })));
  return {
    exit: real.summary?.exitCode,
    findings: [...groupBy(found, ({ says }) => says)].map(([says, same]) => ({
      hosts: foldHosts(same.map(({ host }) => host)),
      says: says.includes("‹") ? undefined : says,
    })),
    changed: listOf("changed"),
    failed: listOf("failed"),
    rolled_back: listOf("rolled_back"),
  };
}
