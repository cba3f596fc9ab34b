import { Document, isScalar, Scalar, visit } from "yaml";
import { groupBy } from "../../base/group.ts";
import { HIDDEN } from "../../base/secrets.ts";
import { type Dict, Float, Unreadable, type Value } from "../../base/values/value.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import type { Request } from "../answers.ts";
import { entriesOf } from "../compare.ts";
import type { Reply, TaskList } from "../model.ts";
import type { Entry, Trace } from "../trace.ts";

// The parts of a scenario's file, as data that is ready to be written.

const FLOW_WIDTH = 70;

/** A value as the YAML library takes it. */
export function plain(value: Value): unknown {
  if (value instanceof Unreadable) return HIDDEN;
  if (value instanceof Float) return Object.assign(new Scalar(value.value), { minFractionDigits: 1 });
  if (Array.isArray(value)) return value.map(plain);
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, plain(item)])) : value;
}

const textOf = (data: unknown) =>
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

export interface Exchange {
  request: Request;
  reply: Reply;
}

/** One answer for each task of a play, and for each set of hosts that answered alike. */
export function answersPart(exchanges: Exchange[]): object[] {
  const playsOf = groupBy(exchanges, ({ request }) => request.task);
  const byTask = groupBy(exchanges, ({ request }) => textOf([request.task, request.play]));
  return [...byTask.values()].flatMap((ofTask) => {
    const { task, play } = ofTask[0].request;
    const isShared = playsOf.get(task)?.some(({ request }) => request.play !== play);
    const byHost = [...groupBy(ofTask, ({ request }) => request.host)].map(([host, own]) => {
      const results = own.map(({ reply }) => plain(reply.result));
      while (results.length > 1 && textOf(results.at(-1)) === textOf(results.at(-2))) results.pop();
      const unreachable = own.some(({ reply }) => reply.unreachable) || undefined;
      const given =
        results.length > 1 ? { attempts: results } : own[0].reply.result.size > 0 && { result: results[0] };
      return {
        host,
        answer: { unreachable, undo: own.find(({ reply }) => reply.undo)?.reply.undo, ...given },
      };
    });
    const alike = [...groupBy(byHost, ({ answer }) => textOf(answer)).values()];
    return alike.map((same) => ({
      task,
      play: isShared ? play : undefined,
      hosts: alike.length > 1 ? foldHosts(same.map(({ host }) => host)) : undefined,
      ...same[0].answer,
    }));
  });
}

/** Of a step that was run again, the last try. */
function lastTries(entries: Entry[]): Entry[] {
  return entries.filter(
    (entry) => entry === entries.findLast(({ step, host }) => step === entry.step && host === entry.host),
  );
}

/**
 * What the real run did. `replayed` gives its order, which a resume may have mixed up, and the commands as they
 * are rendered with the scenario's inputs.
 */
export function expectPart(real: Trace, replayed: Trace): object {
  const latest = new Set([...lastTries(real.tasks), ...real.undos]);
  const listOf = (list: TaskList) => {
    const others = entriesOf(replayed, list);
    const entries = entriesOf(real, list)
      .filter((entry) => latest.has(entry))
      .map((entry) => {
        const again = others.find(({ step, host }) => step === entry.step && host === entry.host);
        const commands =
          list === "failed" ? [] : (again?.calls.flatMap(({ command }) => command ?? []) ?? []);
        const command = again?.node?.retry || commands.length === 0 ? undefined : commands;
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
