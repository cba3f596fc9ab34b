import { groupBy } from "../../base/group.ts";
import type { Dict } from "../../base/values/value.ts";
import { Stopped } from "../../engine/operation.ts";
import type { Answers, Request } from "../answers.ts";
import type { Scenario } from "../model.ts";
import { Simulation } from "../simulation.ts";
import { Tester } from "../tester.ts";
import { keyOf, Trace } from "../trace.ts";
import { textOf } from "./document.ts";
import { type Exchange, trimmed } from "./trim.ts";

const callOf = ({ step, host }: Request) => keyOf(step, host);

const actsOf = ({ tasks }: Trace) =>
  textOf(tasks.map(({ step, host, status, texts, calls }) => [step, host, status, texts, calls]));

/** Runs the playbook on the journal's answers, to learn which of them it asks for, and in what order. */
export async function replay(playbook: string, draft: Scenario, journal: Answers) {
  const tester = new Tester(playbook);
  const facts = new Map<string, Dict>();
  let named: ReadonlySet<string> = new Set();

  async function runOn(reply: Answers["reply"]): Promise<Trace> {
    const fact: Answers["fact"] = (host, name) => {
      const value = journal.fact(host, name);
      if (value !== undefined) facts.set(host, (facts.get(host) ?? new Map()).set(name, value));
      return value;
    };
    const simulation = new Simulation({ reply, fact, lookup: journal.lookup });
    try {
      const opened = await tester.open(draft, simulation);
      named = opened.playbook.usage.mentioned;
      return await simulation.perform("apply", opened.playbook, opened.site);
    } catch (error) {
      if (error instanceof Stopped) return new Trace();
      throw error;
    }
  }

  const whole: Exchange[] = [];
  const trace = await runOn((request) => {
    const reply = journal.reply(request);
    if (reply) whole.push({ request, reply });
    return reply;
  });
  const exchanges = await trimmed(whole, named, async (tried) => {
    const waiting = groupBy(tried, ({ request }) => callOf(request));
    return actsOf(await runOn((request) => waiting.get(callOf(request))?.shift()?.reply)) === actsOf(trace);
  });
  return { exchanges, facts, trace };
}
