export interface Span {
  start: number;
  end: number;
}

/** A part of a radix tree: the texts that go on with `piece`. */
interface Branch {
  piece: string;
  /** Whether a text ends after the piece. */
  ends: boolean;
  /** By the first code unit of their pieces. */
  next?: Map<number, Branch>;
}

function sharedLength(piece: string, text: string, from: number): number {
  let length = 0;
  while (length < piece.length && piece[length] === text[from + length]) length++;
  return length;
}

/** Texts of any length, to be searched for all at once. Neither adding nor searching slows with their number. */
export class TextSet {
  private readonly texts = new Set<string>();
  private readonly root: Branch = { piece: "", ends: false };

  add(text: string): void {
    if (text === "" || this.texts.has(text)) return;
    this.texts.add(text);
    let branch = this.root;
    for (let at = 0; at < text.length; at += branch.piece.length) {
      branch.next ??= new Map();
      const below = branch.next.get(text.charCodeAt(at)) ?? { piece: text.slice(at), ends: false };
      const shared = sharedLength(below.piece, text, at);
      if (shared < below.piece.length) {
        const rest = { ...below, piece: below.piece.slice(shared) };
        below.piece = below.piece.slice(0, shared);
        below.ends = false;
        below.next = new Map([[rest.piece.charCodeAt(0), rest]]);
      }
      branch.next.set(text.charCodeAt(at), below);
      branch = below;
    }
    branch.ends = true;
  }

  /** Where they stand in `text`, from left to right. Of those that start at one place, the longest counts. */
  findIn(text: string): Span[] {
    if (this.texts.size === 0) return [];
    const spans: Span[] = [];
    for (let start = 0; start < text.length; ) {
      const end = this.endOfLongest(text, start);
      if (end > start) spans.push({ start, end });
      start = Math.max(end, start + 1);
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

  /** `start` itself if none starts there. */
  private endOfLongest(text: string, start: number): number {
    let at = start;
    let end = start;
    let branch = this.root.next?.get(text.charCodeAt(at));
    while (branch && text.startsWith(branch.piece, at)) {
      at += branch.piece.length;
      if (branch.ends) end = at;
      branch = branch.next?.get(text.charCodeAt(at));
    }
    return end;
  }
}
