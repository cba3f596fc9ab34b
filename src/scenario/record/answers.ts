import { groupBy } from "../../base/group.ts";
import type { Dict } from "../../base/values/value.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { plain, textOf } from "./document.ts";
import type { Exchange } from "./trim.ts";

/** The fields that all the results have alike. */
function common([first = new Map(), ...others]: Dict[]): Dict {
  return new Map(
    [...first].filter(([key, value]) => others.every((one) => textOf(one.get(key)) === textOf(value))),
  );
}

const beyond = (shared: Dict, whole: Dict): Dict => new Map([...whole].filter(([key]) => !shared.has(key)));

function partOf(own: Exchange[], shared: Dict): object {
  const results = own.map(({ reply }) => beyond(shared, reply.result));
  while (results.length > 1 && textOf(results.at(-1)) === textOf(results.at(-2))) results.pop();
  return {
    unreachable: own.some(({ reply }) => reply.unreachable) || undefined,
    undo: own.find(({ reply }) => reply.undo)?.reply.undo,
    ...(results.length > 1
      ? { attempts: plain(results) }
      : { result: results[0]?.size ? plain(results[0]) : undefined }),
  };
}

/** For each task of a play, what all its hosts answered alike, and then what each added. */
export function answersPart(exchanges: Exchange[]): object[] {
  const byName = groupBy(exchanges, ({ request }) => request.task);
  const byTask = groupBy(exchanges, ({ request }) => textOf([request.task, request.play]));
  return [...byTask.values()].flatMap((ofTask) => {
    const { task, play } = ofTask[0].request;
    const isShared = byName.get(task)?.some(({ request }) => request.play !== play);
    const which = { task, play: isShared ? play : undefined };
    const shared = common(ofTask.flatMap(({ reply }) => (reply.unreachable ? [] : reply.result)));
    const result = shared.size > 0 ? plain(shared) : undefined;
    const byHost = [...groupBy(ofTask, ({ request }) => request.host)].map(([host, own]) => {
      const part = partOf(own, shared);
      return { host, part, text: textOf(part) };
    });
    const alike = [...groupBy(byHost, ({ text }) => text).values()];
    if (alike.length === 1) return { ...which, ...alike[0]?.[0].part, result };
    const others = alike.filter(([{ text }]) => text !== "{}");
    return [
      { ...which, result },
      ...others.map((same) => ({
        ...which,
        hosts: foldHosts(same.map(({ host }) => host)),
        ...same[0].part,
      })),
    ];
  });
}
