import { groupBy } from "../../base/group.ts";
import type { Gap } from "../../journal/diagnosis.ts";
import { type Block, item } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";

/** Each cause once, with the hosts that it is true of. */
export function gapBlocks(gaps: Gap[]): Block[] {
  // Under run_once, the other hosts repeat the cause of the one that ran it.
  const alike = groupBy(gaps, ({ task, message }) => `${task} ${message.replace(/^on \S+, for all: /, "")}`);
  return [...alike.values()].map((same) => {
    const [{ host, task, message, advice }] = same;
    const text = task ? `"${task}" failed: ${message}` : host ? `unreachable: ${message}` : message;
    const hosts = host && hostRange(same.flatMap((gap) => gap.host ?? []));
    return item(text, { hosts, body: advice ? [item(advice)] : [] });
  });
}
