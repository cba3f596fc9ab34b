export interface Span {
  start: number;
  end: number;
}

/** A regular expression has a limit on its size, so it holds only the start of each text. */
const START = 24;

/** Texts of any length, to be searched for all at once. */
export class TextSet {
  private readonly texts = new Set<string>();
  private search?: { pattern: RegExp; longestFirst: string[] };

  add(text: string): void {
    if (text === "" || this.texts.has(text)) return;
    this.texts.add(text);
    this.search = undefined;
  }

  /** Where they stand in `text`, from left to right. Of those that start at one place, the longest counts. */
  findIn(text: string): Span[] {
    if (this.texts.size === 0) return [];
    this.search ??= this.prepare();
    const { pattern, longestFirst } = this.search;
    const spans: Span[] = [];
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const start = match.index;
      const found = longestFirst.find((one) => text.startsWith(one, start));
      if (found) spans.push({ start, end: start + found.length });
      pattern.lastIndex = start + (found?.length ?? 1);
    }
    return spans;
  }

  /** The length of the longest end of `text` that one of them starts with. */
  startedAtEnd(text: string): number {
    return this.longest(
      text,
      (one, length) => text[text.length - length] === one[0] && text.endsWith(one.slice(0, length)),
    );
  }

  /** The length of the longest start of `text` that one of them ends with. */
  endedAtStart(text: string): number {
    return this.longest(
      text,
      (one, length) => one[one.length - length] === text[0] && text.startsWith(one.slice(-length)),
    );
  }

  private longest(text: string, overlaps: (one: string, length: number) => boolean): number {
    let found = 0;
    for (const one of this.texts) {
      for (let length = Math.min(one.length, text.length); length > found; length--)
        if (overlaps(one, length)) found = length;
    }
    return found;
  }

  private prepare() {
    const longestFirst = [...this.texts].sort((a, b) => b.length - a.length);
    const starts = longestFirst.map((text) => text.slice(0, START).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return { longestFirst, pattern: new RegExp([...new Set(starts)].join("|"), "g") };
  }
}
