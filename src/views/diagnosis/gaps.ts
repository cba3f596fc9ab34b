import { groupBy } from "../../base/group.ts";
import type { Gap } from "../../journal/diagnosis.ts";
import { type Block, item } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";

function textOf({ host, task, kind, message }: Gap): string {
  if (task) return `"${task}" failed: ${message}`;
  return host && !kind ? `unreachable: ${message}` : message;
}

/** Each cause once, with the hosts that it is true of. */
export function gapBlocks(gaps: Gap[]): Block[] {
  const alike = groupBy(gaps, ({ task, message, sharedCause }) => `${task} ${sharedCause ?? message}`);
  return [...alike.values()].map((same) => {
    const [{ host, advice }] = same;
    const hosts = host && hostRange(same.flatMap((gap) => gap.host ?? []));
    return item(textOf(same[0]), { hosts, body: advice ? [item(advice)] : [] });
  });
}
