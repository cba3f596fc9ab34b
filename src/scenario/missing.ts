import { stringify } from "yaml";
import type { Place } from "../base/errors/problem.ts";
import { foldHosts } from "../inventory/fold.ts";
import type { Task } from "../playbook/model.ts";
import { isReadOnly } from "../playbook/walk.ts";
import type { Mismatch } from "./model.ts";

export const runsCommand = ({ module }: Task) => module.freeForm === "cmd";

/** The playbook is YAML 1.1, and so is a scenario. */
export const toYaml = (data: unknown) => stringify(data, { compat: "yaml-1.1", lineWidth: 0 }).trimEnd();

function exampleResult(task: Task): object {
  if (runsCommand(task)) return { rc: 0, stdout: "" };
  return isReadOnly(task) ? {} : { changed: true };
}

/** What a run has asked for, and its scenario does not say. The run stops at the first. */
export class MissingAnswers {
  private readonly tasks = new Map<string, { task: Task; hosts: Set<string>; commands: Set<string> }>();
  private readonly others = new Map<string, Mismatch>();

  get any(): boolean {
    return this.tasks.size + this.others.size > 0;
  }

  addTask(name: string, task: Task, host: string, command?: string): void {
    const entry = this.tasks.get(name) ?? { task, hosts: new Set<string>(), commands: new Set<string>() };
    entry.hosts.add(host);
    if (command !== undefined) entry.commands.add(command);
    this.tasks.set(name, entry);
  }

  addFact(host: string, name: string, place?: Place): void {
    if (this.others.has(`fact ${name}`)) return;
    this.others.set(`fact ${name}`, {
      message: `the fact "${name}" of ${host} has no value`,
      actual: place && { text: "it is read here", place },
      add: toYaml({ facts: { all: { [name]: "" } } }),
    });
  }

  addLookup(name: string, term: string, place?: Place): void {
    this.others.set(`lookup ${name} ${term}`, {
      message: `the ${name} lookup has no answer, and a scenario does not run it`,
      actual: { text: `it is asked for ${term}`, place },
      add: toYaml({ lookups: { [name]: { [term]: "" } } }),
    });
  }

  list(): Mismatch[] {
    const ofTasks = [...this.tasks].map(([name, { task, hosts, commands }]): Mismatch => {
      const { module, place, register } = task;
      const on = foldHosts([...hosts]);
      return {
        message: `"${name}" has no answer on ${on}`,
        actual: { text: [...commands].join("\n") || `it calls ${module.name}`, place },
        hint:
          register && !runsCommand(task)
            ? `the playbook reads its result as ${register}; runbook explain ${module.name} names the fields`
            : undefined,
        add: toYaml({ answers: [{ task: name, hosts: on, result: exampleResult(task) }] }),
      };
    });
    return [...ofTasks, ...this.others.values()];
  }
}
