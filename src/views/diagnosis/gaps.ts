import { groupBy } from "../../base/group.ts";
import type { Gap } from "../../journal/diagnosis.ts";
import { type Block, item } from "../layout/blocks.ts";
import { forEachHost } from "../layout/each-host.ts";
import { hostRange } from "../layout/host-range.ts";

/** Under run_once, the other hosts repeat the cause of the one that ran it. */
const FOR_ALL = /^on \S+, for all: /;

/** Each cause once, with the hosts that it is true of. */
export function gapBlocks(gaps: Gap[]): Block[] {
  const alike = groupBy(gaps, ({ task, message }) => `${task} ${message.replace(FOR_ALL, "")}`);
  return [...alike.values()].map((same) => {
    const [{ host, task, message, advice }] = same;
    const text = task ? `"${task}" failed: ${message}` : host ? `unreachable: ${message}` : message;
    const hosts = host && hostRange(same.flatMap((gap) => gap.host ?? []));
    const line = item(text, { hosts, body: advice ? [item(advice)] : [] });
    return forEachHost(
      line,
      new Set(same.filter((gap) => !FOR_ALL.test(gap.message)).map((gap) => gap.host)).size,
    );
  });
}
