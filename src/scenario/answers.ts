import { type Dict, Float, type Value } from "../base/values/value.ts";
import type { Answer, Reply, Setting } from "./model.ts";

/** One call of a module that a host would have to serve. */
export interface Request {
  task: string;
  play: string;
  /** Tells this run of the task from others of its name. */
  step: string;
  host: string;
  /** The host that would serve it. */
  target: string;
  /** Of its own loop, or else of the include's that it is in. */
  item?: Value;
  hasLoop: boolean;
  /** Its place in the loop, or 0. */
  index: number;
}

/** All that a run would learn from outside its playbook. Each gives undefined where it does not know. */
export interface Answers {
  reply(request: Request): Reply | undefined;
  fact(host: string, name: string): Value | undefined;
  lookup(name: string, term: string): Value | undefined;
}

const numberOf = (value: Value | undefined) => (value instanceof Float ? value.value : value);

/** Whether the value is as wanted. A mapping may have further keys. */
export function fits(wanted: Value, value: Value | undefined): boolean {
  if (wanted instanceof Map)
    return value instanceof Map && [...wanted].every(([key, item]) => fits(item, value.get(key)));
  if (!Array.isArray(wanted)) return numberOf(wanted) === numberOf(value);
  return (
    Array.isArray(value) && value.length === wanted.length && wanted.every((one, at) => fits(one, value[at]))
  );
}

/** Mappings are merged key by key, and all else is replaced. */
function merged(base: Dict, over: Dict = new Map()): Dict {
  const all = new Map(base);
  for (const [key, value] of over) {
    const earlier = all.get(key);
    all.set(key, value instanceof Map && earlier instanceof Map ? merged(earlier, value) : value);
  }
  return all;
}

/** The answers that a scenario spells out. */
export class WrittenAnswers implements Answers {
  private readonly answers: Answer[];
  /** How often each answer has been given, by task and host. */
  private readonly uses = new Map<Answer, Map<string, Map<string, number>>>();
  /** The hosts of each pattern. A step may regroup them, so they are matched anew for the next. */
  private matched = { step: "", hosts: new Map<string, ReadonlySet<string>>() };

  constructor(
    private readonly setting: Setting,
    private readonly matching: (pattern: string) => string[],
  ) {
    this.answers = [...setting.inherited];
  }

  add(answers: Answer[]): void {
    this.answers.push(...answers);
    this.matched.hosts.clear();
  }

  reply(request: Request): Reply | undefined {
    if (request.step !== this.matched.step) this.matched = { step: request.step, hosts: new Map() };
    let reply: Reply | undefined;
    for (const answer of this.answers.filter((one) => this.isFor(one, request))) {
      const earlier = answer.replace ? undefined : reply;
      const { attempts = [], unreachable = earlier?.unreachable, undo = earlier?.undo } = answer;
      const attempt = attempts[Math.min(this.use(answer, request), attempts.length - 1)];
      reply = {
        result: merged(merged(earlier?.result ?? new Map(), answer.result), attempt),
        unreachable,
        undo,
      };
    }
    return reply;
  }

  fact(host: string, name: string): Value | undefined {
    const sets = this.setting.facts.filter(([pattern]) => this.matching(pattern).includes(host));
    return sets.reduce((all, [, facts]) => merged(all, facts), new Map() as Dict).get(name);
  }

  lookup(name: string, term: string): Value | undefined {
    return this.setting.lookups.get(name)?.get(term);
  }

  /** The tasks of an answer that have never asked for it. */
  unusedTasks(answer: Answer): Answer["tasks"] {
    return answer.tasks.filter(({ name }) => !this.uses.get(answer)?.has(name));
  }

  /** The most times that one task on one host has asked for it. */
  mostUses(answer: Answer): number {
    return Math.max(
      0,
      ...[...(this.uses.get(answer)?.values() ?? [])].flatMap((byHost) => [...byHost.values()]),
    );
  }

  private isFor({ tasks, play, hosts, item, delegate }: Answer, request: Request): boolean {
    return (
      tasks.some(({ name }) => name === request.task) &&
      (play ?? request.play) === request.play &&
      (delegate ?? request.target) === request.target &&
      (item === undefined || fits(item, request.item)) &&
      (hosts === undefined || this.isIn(hosts, request.host))
    );
  }

  private isIn(pattern: string, host: string): boolean {
    const hosts = this.matched.hosts.get(pattern) ?? new Set(this.matching(pattern));
    this.matched.hosts.set(pattern, hosts);
    return hosts.has(host);
  }

  /** Counts a use, and gives how many came before it. */
  private use(answer: Answer, { task, host }: Request): number {
    const byTask = this.uses.get(answer) ?? new Map<string, Map<string, number>>();
    const byHost = byTask.get(task) ?? new Map<string, number>();
    const before = byHost.get(host) ?? 0;
    this.uses.set(answer, byTask.set(task, byHost.set(host, before + 1)));
    return before;
  }
}
