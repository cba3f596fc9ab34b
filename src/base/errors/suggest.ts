/** Edits between two words, with a swap of neighbours counted as one. It may stop counting at `enough`. */
export function distance(a: string, b: string, enough = Infinity): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (previous[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (older[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    if (row.every((edits) => edits >= enough)) return enough;
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}

/** A quick lower bound of `distance`: each character of `b` that `a` lacks takes an edit. */
function fewestEdits(a: string, b: string): number {
  let edits = 0;
  for (let at = 0; at < b.length; at++) if (!a.includes(b.charAt(at))) edits++;
  return Math.max(edits, Math.abs(a.length - b.length));
}

/** The candidate that `word` is most likely a misspelling of. */
function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 200) return undefined;
  const lower = word.toLowerCase();
  let best: string | undefined;
  let bound = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    if (fewestEdits(lower, other) >= bound) continue;
    const edits = distance(lower, other, bound);
    if (edits < bound) [best, bound] = [candidate, edits];
  }
  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const near = nearest(word, candidates);
  return near === undefined ? undefined : `did you mean "${near}"?`;
}
