import { groupBy } from "../../base/group.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import type { Request } from "../answers.ts";
import type { Reply } from "../model.ts";
import { textOf } from "./document.ts";

export interface Exchange {
  request: Request;
  reply: Reply;
}

/** The engine itself reads these. */
const OWN_FIELDS = ["changed", "failed", "skipped", "msg", "rc", "stdout", "stderr", "ansible_facts"];

function only(value: Value, isKept: (key: string) => boolean): Value {
  if (Array.isArray(value)) return value.map((item) => only(item, isKept));
  if (!(value instanceof Map)) return value;
  return new Map([...value].flatMap(([key, item]) => (isKept(`${key}`) ? [[key, only(item, isKept)]] : [])));
}

/**
 * Takes out the fields that the playbook does not name, which are most of a real result. A playbook can also read
 * one without naming it, so a task's answers are cut only if `isSame` finds that the run stays the same.
 */
export async function trimmed(
  exchanges: Exchange[],
  named: ReadonlySet<string>,
  isSame: (exchanges: Exchange[]) => Promise<boolean>,
): Promise<Exchange[]> {
  const isKept = (key: string) => !/^[a-z_]+$/i.test(key) || named.has(key) || OWN_FIELDS.includes(key);
  let kept = exchanges;
  for (const ofTask of groupBy(exchanges, ({ request }) => request.task).values()) {
    const cut = new Map(ofTask.map((one) => [one, only(one.reply.result, isKept) as Dict]));
    if ([...cut].every(([one, result]) => textOf(result) === textOf(one.reply.result))) continue;
    const tried = kept.map((one) => {
      const result = cut.get(one);
      return result ? { ...one, reply: { ...one.reply, result } } : one;
    });
    if (await isSame(tried)) kept = tried;
  }
  return kept;
}
