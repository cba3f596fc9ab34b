import { LIMITS } from "../../base/limits.ts";
import { startOf } from "../../base/text/cut.ts";
import { fail } from "../error.ts";
import { ANY, type Cursor, character, characterClass, literal, shorthand } from "./classes.ts";

interface Fragment {
  source: string;
  mayBeEmpty: boolean;
  /** It may match nothing although it could match something, as `a*?` and `|a` do. */
  prefersEmpty?: boolean;
  /** It can match the same text in more than one way. */
  branches?: boolean;
}

const QUANTIFIER = /(?:([*+?])|\{(?=[\d,])(\d*)(,?)(\d*)\})([?+]?)/y;
const BOUNDS: Record<string, [number, number]> = { "*": [0, Infinity], "+": [1, Infinity], "?": [0, 1] };
const position = (source: string): Fragment => ({ source, mayBeEmpty: true });
const consuming = (source: string): Fragment => ({ source, mayBeEmpty: false });

/** Rewrites a pattern of Python's `re` for JavaScript's `u` mode, and notes where the two engines part. */
export class Translation implements Cursor {
  readonly whole: Fragment;
  readonly names = new Map<string, number>();
  /** Groups that JavaScript clears on each pass of a repeat, while Python keeps their last text. */
  readonly clearedByRepeat = new Set<number>();
  /** Groups that would record an empty last pass of a repeat, which only Python allows. */
  readonly mayEndEmpty = new Set<number>();
  /** At worst a search takes the text's length to this power: one more for each repeat, endless if they nest. */
  degree = 1;
  groups = 0;
  private readonly optional = new Set<number>();
  private readonly closed = new Set<number>();
  private at = 0;

  constructor(
    private readonly pattern: string,
    /** Python's letters, out of `aimsx`. */
    public flags: string,
  ) {
    for (let set = this.take(/\(\?([aimsux]+)\)/y); set; set = this.take(/\(\?([aimsux]+)\)/y))
      this.flags += set[1];
    this.whole = this.alternatives(0);
    if (this.at < pattern.length) this.refuse("a ) closes nothing");
  }

  take(form: RegExp): RegExpExecArray | null {
    form.lastIndex = this.at;
    const match = form.exec(this.pattern);
    if (match) this.at = form.lastIndex;
    return match;
  }

  refuse(cause: string): never {
    return fail(`cannot use the regular expression ${startOf(this.pattern, 200)}: ${cause}`);
  }

  private groupsAfter(count: number): number[] {
    return Array.from({ length: this.groups - count }, (_, at) => count + at + 1);
  }

  private makeOptional(groupsBefore: number): void {
    for (const group of this.groupsAfter(groupsBefore)) this.optional.add(group);
  }

  private alternatives(depth: number): Fragment {
    if (depth > LIMITS.depth) this.refuse(`it is nested more than ${LIMITS.depth} levels deep`);
    const before = this.groups;
    const all = [this.sequence(depth)];
    while (this.take(/\|/y)) {
      this.makeOptional(before);
      all.push(this.sequence(depth));
    }
    if (all.length > 1) this.makeOptional(before);
    return {
      source: all.map((one) => one.source).join("|"),
      mayBeEmpty: all.some((one) => one.mayBeEmpty),
      prefersEmpty: all.some((one, at) => one.prefersEmpty || (one.mayBeEmpty && at < all.length - 1)),
      branches: all.length > 1 || all[0]?.branches,
    };
  }

  private skipComments(): void {
    this.take(this.flags.includes("x") ? /(?:[\t-\r ]|#[^\n]*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private sequence(depth: number): Fragment {
    const parts: Fragment[] = [];
    for (this.skipComments(); !this.take(/(?=[|)])|$/y); this.skipComments())
      parts.push(this.repeated(depth));
    const mayBeEmpty = parts.every((part) => part.mayBeEmpty);
    return {
      source: parts.map((part) => part.source).join(""),
      mayBeEmpty,
      prefersEmpty: mayBeEmpty && parts.some((part) => part.prefersEmpty),
      branches: parts.some((part) => part.branches),
    };
  }

  private repeated(depth: number): Fragment {
    if (this.take(QUANTIFIER))
      this.refuse("a repeat has nothing before it; put a backslash before a literal *, + or ?");
    const before = this.groups;
    const atom = this.atom(depth);
    this.skipComments();
    const [found, mark = "", low, comma, high, manner] = this.take(QUANTIFIER) ?? [];
    if (!found) return atom;
    const [least, most] = BOUNDS[mark] ?? [Number(low), comma ? Number(high || Infinity) : Number(low)];
    if (manner === "+") this.refuse("possessive repeats are not supported");
    if (most < least) this.refuse("a repeat's bounds run backwards");
    if (atom.prefersEmpty && most > least)
      this.refuse("repeating a group that prefers to match nothing is not supported");
    for (const group of most > 1 ? this.groupsAfter(before) : []) {
      if (atom.mayBeEmpty) this.mayEndEmpty.add(group);
      else if (this.optional.has(group)) this.clearedByRepeat.add(group);
    }
    if (least === 0) this.makeOptional(before);
    if (most > 1) this.degree += atom.branches ? Infinity : Number(most > least);
    const mayBeEmpty = least === 0 || atom.mayBeEmpty;
    return {
      source: `(?:${atom.source}){${least},${most === Infinity ? "" : most}}${manner}`,
      mayBeEmpty,
      prefersEmpty: atom.prefersEmpty || (mayBeEmpty && manner === "?"),
      branches: most > least || atom.branches,
    };
  }

  private atom(depth: number): Fragment {
    const ascii = this.flags.includes("a");
    const multiline = this.flags.includes("m");
    const word = `[${shorthand("w", ascii)}]`;
    const mark = this.take(/[.^$[(]|\\[AZbBdDwWsS]/y)?.[0];
    switch (mark) {
      case ".":
        return consuming(this.flags.includes("s") ? ANY : "[^\\n]");
      case "^":
        return position(multiline ? "(?<=^|\\n)" : "^");
      case "$":
        return position(multiline ? "(?=\\n|$)" : "(?=\\n?$)");
      case "[":
        return consuming(characterClass(this, ascii));
      case "(":
        return this.group(depth + 1);
      case "\\A":
        return position("^");
      case "\\Z":
        return position("$");
      case "\\b":
        return position(`(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`);
      case "\\B":
        return position(`(?!^$)(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}))`);
      case undefined: {
        const number = this.take(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1];
        return number ? this.backreference(Number(number)) : consuming(literal(character(this)));
      }
      default:
        return consuming(`[${/[DWS]/.test(mark) ? "^" : ""}${shorthand(mark.charAt(1), ascii)}]`);
    }
  }

  private backreference(group: number | undefined): Fragment {
    if (group === undefined || !this.closed.has(group))
      this.refuse("it refers to a group that has not ended yet");
    if (this.optional.has(group) || this.mayEndEmpty.has(group)) {
      this.refuse("referring back to a group that may not have matched is not supported");
    }
    return { source: `(?:\\${group})`, mayBeEmpty: true };
  }

  private group(depth: number): Fragment {
    const reference = this.take(/\?P=(\w+)\)/y)?.[1];
    if (reference) return this.backreference(this.names.get(reference));
    const { flags, groups: before } = this;
    const [, look, on, off = "", name] =
      this.take(/\?(?:(<?[=!])|([msx]*)(?:-([msx]+))?:|P<([a-zA-Z_]\w*)>)|(?!\?)/y) ??
      this.refuse(
        "this kind of (? group is not supported; a name is written (?P<name>...), and (?i) goes first",
      );
    const number = look === undefined && on === undefined ? ++this.groups : undefined;
    if (name && this.names.has(name)) this.refuse(`two groups are named ${name}`);
    if (name) this.names.set(name, this.groups);
    this.flags = [...flags, ...(on ?? "")].filter((flag) => !off.includes(flag)).join("");
    const body = this.alternatives(depth);
    this.flags = flags;
    if (!this.take(/\)/y)) this.refuse("a ( is never closed");
    if (number) this.closed.add(number);
    if (look?.endsWith("!")) this.makeOptional(before);
    if (look) return position(`(?${look}${body.source})`);
    return { ...body, source: `(${name ? `?<${name}>` : number ? "" : "?:"}${body.source})` };
  }
}
