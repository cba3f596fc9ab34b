import { TaskFailure } from "../../base/errors/task-failure.ts";
import { noteKey } from "../../base/values/run-notes.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { isTemplate, type Scope, toText } from "../../template/index.ts";
import { mapping, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";

const ADDRESS = /^ansible_(ssh_)?(host|user)$/;
const PASSWORD = /^ansible_\w*pass(word)?$/;

function entryOf(mapping: Value | undefined, key: string): Value | undefined {
  return mapping instanceof Map ? mapping.get(key) : undefined;
}

function isIn(scope: Scope, group: string, host: string): boolean {
  const members = entryOf(scope.get("groups"), group);
  return Array.isArray(members) && members.includes(host);
}

/** `NAME:PORT`, or `[ADDRESS]:PORT` for IPv6. */
function splitPort(written: string): { host: string; port?: number } {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([^:]+)):(\d+)$/i.exec(written) ?? [];
  return port === undefined ? { host: written } : { host: bracketed ?? plain ?? "", port: Number(port) };
}

export const addHost = defineModule({
  name: "add_host",
  summary: "Adds a host to the run's inventory, or to more groups.",
  notes:
    "Every other argument is a variable of the host. It runs once for the batch, so loop to add many. " +
    "The inventory's files stay as they are.",
  example: 'add_host:\n  name: "{{ leader.stdout }}"\n  groups: leader',
  fields: {
    name: text("The host's name, with :PORT if it needs one.").alias("host", "hostname"),
    groups: textList("The groups to put it in.").alias("group", "groupname").default([]),
    variables: mapping("Its variables, each written as an argument of its own."),
  },
  rest: "variables",
  effect: "none",
  once: true,
  async inspect({ name, groups: written, variables }, { scope }) {
    const { host, port } = splitPort(name);
    const vars: Dict = port === undefined ? variables : new Map([...variables, ["ansible_ssh_port", port]]);
    const groups = [...new Set(written.map((group) => group.trim()).filter(Boolean))];
    const now = entryOf(scope.get("hostvars"), host);
    const isSame = ([key, value]: [unknown, Value]) =>
      toText(entryOf(now, String(key)) ?? null) === toText(value);
    const isThere = ["all", ...groups].every((group) => isIn(scope, group, host));
    return { host, groups, vars, changed: !isThere || ![...vars].every(isSame) };
  },
  plan(_, { host, groups, vars, changed }) {
    // ssh would take a leading dash for an option.
    if (!/^[^\s-]\S*$/.test(host)) throw new TaskFailure(`${JSON.stringify(host)} cannot name a host`);
    const texts = [...vars].map(([key, value]) => [String(key), toText(value)] as const);
    const [dashed] = texts.find(([key, value]) => ADDRESS.test(key) && value.startsWith("-")) ?? [];
    if (dashed) throw new TaskFailure(`the ${dashed} of ${host} starts with a dash`);
    return {
      result: { changed, add_host: { host_name: host, groups, host_vars: vars } },
      facts: new Map([[noteKey({ kind: "host", host, groups, settings: texts.map(([key]) => key) }), vars]]),
      credentials: texts.flatMap(([key, value]) => (PASSWORD.test(key) && value !== "" ? value : [])),
    };
  },
});

const dashed = (name: string) => name.replaceAll(" ", "-");

export const groupBy = defineModule({
  name: "group_by",
  summary: "Puts the host in a group, for the rest of the run.",
  notes: "The host gains the group's variables, also from group_vars. A space in a name becomes a dash.",
  example: 'group_by:\n  key: "os_{{ ansible_distribution }}"',
  fields: {
    key: text("The group's name."),
    parents: textList("The groups that the group is in.").default(["all"]),
  },
  effect: "none",
  inspect: async ({ key, parents }, { scope, hostName }) => ({
    host: hostName,
    changed: ![key, ...parents].every((group) => isIn(scope, dashed(group), hostName)),
  }),
  plan({ key, parents: written }, { host, changed }) {
    const [group, parents] = [dashed(key), written.map(dashed)];
    if ([group, ...parents].includes("")) throw new TaskFailure("a group's name cannot be empty");
    if (parents.includes(group) && group !== "all")
      throw new TaskFailure(`the group ${group} cannot be its own parent`);
    return {
      result: { changed, add_group: group, parent_groups: parents },
      facts: new Map([[noteKey({ kind: "group", host, group, parents }), true]]),
    };
  },
});

export const REGROUPING = [addHost, groupBy];

const NAMING = ["name", "host", "hostname", "groups", "group", "groupname", "key", "parents"];

/** The hosts and groups that the arguments of either module name, as they are written. */
export function namesIn(args: Dict): string[] {
  return NAMING.flatMap((key) => args.get(key) ?? [])
    .map(toText)
    .flatMap((name) =>
      isTemplate(name) ? name : name.split(",").map((one) => dashed(splitPort(one.trim()).host)),
    );
}
