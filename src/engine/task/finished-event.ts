import type { Secrets } from "../../base/secrets.ts";
import { endOf } from "../../base/text/cut.ts";
import { packValue } from "../../base/values/packed.ts";
import type { Dict } from "../../base/values/value.ts";
import type { TaskFinished } from "../../journal/events.ts";
import { maskStream, type ShownOutput, unpackDict } from "../secrecy/masking.ts";
import type { TaskOutcome } from "./outcome.ts";
import type { TaskOnHost } from "./task-on-host.ts";

const SHOWN_CHARACTERS = 4000;

function tailOf(output: ShownOutput, stream: "stdout" | "stderr", secrets: Secrets): string | undefined {
  return endOf(maskStream(output, stream, secrets).trimEnd(), SHOWN_CHARACTERS) || undefined;
}

const ifAny = <T>(items: readonly T[]) => (items.length > 0 ? [...items] : undefined);
const pack = (dict?: Dict) => (dict?.size ? packValue(dict) : undefined);

/** What the journal and the views get of an outcome. */
export function eventOf(
  { run, step, host, secrecy, filesRead }: TaskOnHost,
  outcome: TaskOutcome,
): TaskFinished {
  const { output } = outcome;
  const event: TaskFinished = {
    type: "task-finished",
    play: step.play,
    step: step.id,
    host,
    status: outcome.status,
    delegates: outcome.delegates,
    ignored: outcome.ignored || undefined,
    bug: outcome.bug,
    planned: ifAny(outcome.planned),
    notify: ifAny(outcome.notify),
    failedItems: ifAny(outcome.failedItems),
    sources: filesRead.take(),
    message: outcome.message,
    advice: outcome.hint,
    output: output && {
      code: output.code,
      stdout: tailOf(output, "stdout", run.secrets),
      stderr: tailOf(output, "stderr", run.secrets),
    },
    displays: ifAny(outcome.displays),
    findings: ifAny(outcome.findings),
    unchecked: ifAny(outcome.unchecked ?? []),
    facts: pack(outcome.facts),
    vars: pack(outcome.vars),
    result: pack(outcome.result),
  };
  return secrecy.finished(event, outcome.inDoubt === true);
}

/** The outcome of a step that the journal has, as far as later steps need it. */
export function recalled(event: TaskFinished, secrets: Secrets): TaskOutcome {
  return {
    status: event.status,
    ignored: event.ignored === true,
    bug: event.bug,
    message: event.message,
    notify: event.notify?.map((topic) => secrets.unmaskNamed(topic)) ?? [],
    findings: event.findings ?? [],
    facts: unpackDict(event.facts, secrets),
    vars: unpackDict(event.vars, secrets),
    result: unpackDict(event.result, secrets),
    displays: [],
    planned: [],
    failedItems: [],
  };
}
