import type { Each, Item } from "./blocks.ts";

// A line that is printed once for several hosts says so, or a count in it would be read as their total. The note
// tells only where the line came from, since nothing here knows whether a count is the host's own or the cluster's.

export function eachHostNote(each: Each | undefined, hosts: number): string | undefined {
  return each && hosts > 1 ? `${each} each of ${hosts} hosts` : undefined;
}

export function forEachHost(one: Item, hosts: number, each = one.each): Item {
  const note = eachHostNote(each, hosts);
  return note ? { ...one, note: one.note ? `${one.note}, ${note}` : note } : one;
}
