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

const reversed = (text: string) => text.split("").reverse().join("");

/** Texts of any length, to be searched for all at once. Neither adding nor searching slows with their number. */
export class TextSet {
  private readonly texts = new Set<string>();
  private readonly root: Branch = { piece: "", ends: false };
  /** The same texts from their ends, which is filled only when it is needed. */
  private backwards?: TextSet;
  private readonly notBackwards: string[] = [];

  add(text: string): void {
    if (text === "" || this.texts.has(text)) return;
    this.texts.add(text);
    this.notBackwards.push(text);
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
    for (let start = 0; start < text.length; start++)
      if (this.isBegunAt(text, start)) return text.length - start;
    return 0;
  }

  /** The length of the longest start of `text` that one of them ends with. */
  endedAtStart(text: string): number {
    this.backwards ??= new TextSet();
    for (const one of this.notBackwards.splice(0)) this.backwards.add(reversed(one));
    return this.backwards.startedAtEnd(reversed(text));
  }

  /** Whether one of them starts with all of `text` from `start` on. */
  private isBegunAt(text: string, start: number): boolean {
    let at = start;
    for (let branch = this.root.next?.get(text.charCodeAt(at)); branch; ) {
      const shared = sharedLength(branch.piece, text, at);
      at += shared;
      if (at === text.length) return true;
      branch = shared === branch.piece.length ? branch.next?.get(text.charCodeAt(at)) : undefined;
    }
    return false;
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
