import { type Change, kindOf, overlap, traitsOf } from "../changes/change.ts";

interface Made {
  change: Change;
  intent: { route: { name: string } };
  outcome?: string;
  undoIntent?: unknown;
}

const isWhole = ({ outcome, undoIntent }: Made) => outcome === "done" && undoIntent === undefined;

/**
 * Of changes that have not been undone, oldest first: each that a later one takes back, as an uncordon does
 * a cordon, with that later one. Together the two leave nothing in force.
 */
export function reversals<Record extends Made>(records: Iterable<Record>): Map<Record, Record> {
  const pairs = new Map<Record, Record>();
  const standing = new Map<string, Record[]>();
  for (const later of records) {
    const { change, intent } = later;
    const { readable, identity, subject } = traitsOf(change);
    if (!readable) continue;
    const key = identity ?? `${intent.route.name} ${change.kind} ${subject}`;
    const alike = standing.get(key) ?? [];
    standing.set(key, alike);
    const at = alike.findLastIndex((one) => overlap(one.change, change));
    const earlier = alike[at];
    const mayPair = earlier && isWhole(earlier) && isWhole(later) && traitsOf(earlier.change).reversible;
    if (mayPair && kindOf(change).reverses?.(change, earlier.change, true)) {
      pairs.set(earlier, later);
      alike.splice(at, 1);
    } else alike.push(later);
  }
  return pairs;
}
