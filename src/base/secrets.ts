import { randomBytes } from "node:crypto";
import { TaskFailure } from "./errors/task-failure.ts";
import { LIMITS } from "./limits.ts";
import { quote } from "./shell.ts";
import { CUT } from "./text/cut.ts";
import { Spellings } from "./text/spellings.ts";
import { type Span, TextSet } from "./text/text-set.ts";

// The look ahead comes first, or each space of a long run would look back over all those before it.
const PRIVATE_KEYS =
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|$)|(?=[\w+/=])(?<=client-key-data"?: *"?)[\w+/=]{20,}/g;

/** The mask for a secret that has no name, and so cannot be put back. */
export const HIDDEN = "‹hidden›";

/** The encodings that a placeholder can name, so that the input alone puts them back. */
const ENCODINGS: Record<string, (secret: string) => string> = {
  "": (secret) => secret,
  ", quoted": (secret) => (secret.includes("'") ? quote(secret).slice(1, -1) : secret),
  ", quoted by the filter": (secret) => secret.replaceAll("'", `'"'"'`),
  ", in JSON": (secret) => JSON.stringify(secret).slice(1, -1),
  ", in base64": (secret) => Buffer.from(secret).toString("base64"),
};
const NAMED = /‹secret ([^›,]+)(, [^›]+)?›/g;
const NUMBERED = /‹hidden ([\da-f]{10})›/g;
const PLACEHOLDERS = new RegExp(`${NAMED.source}|${NUMBERED.source}|${HIDDEN}`, "g");

/** Shorter text that is made of a secret is left, as it is likely a count or a flag. */
export const SHORTEST_DERIVED = 6;

/** Of a secret that was cut. A shorter piece would be found beside many a cut by chance. */
const SHORTEST_PIECE = 3;
const LONGEST_NAME = 255;
const LONGEST_PIECE = 16 * 1024;

/** Whether text holds a private key, bare or in a kubeconfig. */
export function holdsKey(text: string): boolean {
  return text.search(PRIVATE_KEYS) >= 0;
}

export function secretsNamedIn(text: string): string[] {
  return [...text.matchAll(NAMED)].map(([, name = ""]) => name);
}

/** The ids of the numbered placeholders in the text. */
export function hiddenIdsIn(text: string): string[] {
  return [...text.matchAll(NUMBERED)].map(([, id = ""]) => id);
}

/** Names a text or a value that is stored on a host in place of the journal. */
export const newHiddenId = () => randomBytes(5).toString("hex");

/** The base64 of a text within a longer one, at each of the three offsets that it can have. */
function withinBase64(secret: string): string[] {
  return [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(" ".repeat(offset) + secret);
    return bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

const spansOf = (text: string, pattern: RegExp): Span[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({ start: index, end: index + found.length }));

/** A part of a text. It has a mask if it is a secret, or is a mask already. */
export interface Part {
  text: string;
  mask?: string;
}

/** Cuts what `find` finds out of the parts that have no mask yet. */
function cutOut(parts: Part[], find: (text: string) => Span[], maskOf: (text: string) => string): Part[] {
  return parts.flatMap(({ text, mask }): Part[] => {
    if (mask !== undefined) return [{ text, mask }];
    const cut: Part[] = [];
    let at = 0;
    for (const { start, end } of find(text)) {
      const found = text.slice(start, end);
      cut.push({ text: text.slice(at, start) }, { text: found, mask: maskOf(found) });
      at = end;
    }
    return [...cut, { text: text.slice(at) }];
  });
}

/** Swaps secrets for their names before text is shown or recorded, and back before it is used. */
export class Secrets {
  private readonly values = new Map<string, string>();
  private readonly masks = new Map<string, string>();
  private readonly hidden = new Set<string>();
  private readonly exact = new TextSet();
  private readonly spellings = new Spellings();
  private readonly idsByText = new Map<string, string>();
  /** What each numbered placeholder stands for, or why that could not be read. */
  private readonly numbered = new Map<string, string | Error>();

  /** Short texts that hold none of the secrets known so far. Every host may read the names of all the others. */
  private readonly innocent = new Set<string>();

  /** Whether any secret is known. */
  get any(): boolean {
    return this.masks.size > 0;
  }

  add(name: string, secret: string): void {
    this.values.set(name, secret);
    for (const [how, encode] of Object.entries(ENCODINGS))
      this.addMask(encode(secret), `‹secret ${name}${how}›`);
    this.hide(secret);
    for (const line of secret.split("\n")) if (line.length >= SHORTEST_DERIVED) this.hide(line);
  }

  /** Masks a secret that has no name. */
  hide(secret: string): void {
    if (this.hidden.has(secret)) return;
    this.hidden.add(secret);
    this.spellings.add(secret);
    this.innocent.clear();
    for (const encode of Object.values(ENCODINGS)) {
      // A command that quotes it may be printed as JSON.
      for (const text of [encode(secret), JSON.stringify(encode(secret)).slice(1, -1)])
        this.addMask(text, HIDDEN);
    }
    for (const text of withinBase64(secret)) if (text.length >= SHORTEST_DERIVED) this.addMask(text, HIDDEN);
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** The text, cut into its secrets and what is between them. */
  split(text: string): Part[] {
    if (this.innocent.has(text)) return [{ text }];
    const parts = this.search(text);
    if (this.innocent.size >= LIMITS.hosts) this.innocent.clear();
    if (parts.length === 1 && text.length <= LONGEST_NAME) this.innocent.add(text);
    return parts;
  }

  private search(text: string): Part[] {
    const hidden = () => HIDDEN;
    let parts: Part[] = [{ text }];
    if (text.length > 30) parts = cutOut(parts, (open) => spansOf(open, PRIVATE_KEYS), hidden);
    if (!this.any) return parts;
    // Text is masked more than once, and a secret may be a word of its own placeholder.
    if (text.includes("‹")) parts = cutOut(parts, (open) => spansOf(open, PLACEHOLDERS), String);
    const maskOf = (found: string) => this.masks.get(found) ?? HIDDEN;
    const findNamed = (open: string) =>
      this.exact.findIn(open).filter(({ start, end }) => maskOf(open.slice(start, end)) !== HIDDEN);
    parts = cutOut(parts, findNamed, maskOf);
    // Before the other exact texts, of which one may be only a line of a secret that is spelled here whole.
    parts = cutOut(parts, (open) => this.spellings.findIn(open), hidden);
    parts = cutOut(parts, (open) => this.exact.findIn(open), hidden);
    return text.includes(CUT) ? cutOut(parts, (open) => this.piecesAtCuts(open), hidden) : parts;
  }

  mask(text: string): string {
    return this.replaceSecrets(text, () => HIDDEN);
  }

  /** For text that an undo needs. A secret with no name gets a number, under which it must be stored. */
  maskNeeded(text: string): string {
    return this.replaceSecrets(text, (secret) => {
      const id = this.idsByText.get(secret) ?? newHiddenId();
      this.learnNumbered(id, secret);
      return `‹hidden ${id}›`;
    });
  }

  learnNumbered(id: string, secret: string | Error): void {
    this.numbered.set(id, secret);
    if (typeof secret !== "string") return;
    this.idsByText.set(secret, id);
    this.addMask(secret, HIDDEN);
  }

  unmaskNamed(text: string): string {
    return text.replace(NAMED, (whole, name: string, how = "") => {
      const secret = this.values.get(name);
      return secret === undefined ? whole : (ENCODINGS[how]?.(secret) ?? whole);
    });
  }

  /** What a numbered placeholder stands for. Throws if that is not known. */
  textOf(id: string): string {
    const secret = this.numbered.get(id);
    if (typeof secret === "string") return secret;
    throw secret ?? new TaskFailure(`what ‹hidden ${id}› stands for was stored on the host, and is gone`);
  }

  /** Undoes `maskNeeded`. */
  unmask(text: string): string {
    return this.unmaskNamed(text).replace(NUMBERED, (_, id: string) => this.textOf(id));
  }

  /** A module or a host may have cut its text in the middle of a secret. */
  private piecesAtCuts(text: string): Span[] {
    const sets = [this.exact, this.spellings];
    const spans: Span[] = [];
    let start = 0;
    for (const part of text.split(CUT)) {
      const end = start + part.length;
      const head =
        start > 0 ? Math.max(...sets.map((set) => set.endedAtStart(part.slice(0, LONGEST_PIECE)))) : 0;
      if (head >= SHORTEST_PIECE) spans.push({ start, end: start + head });
      const rest = part.slice(head >= SHORTEST_PIECE ? head : 0).slice(-LONGEST_PIECE);
      const tail = end < text.length ? Math.max(...sets.map((set) => set.startedAtEnd(rest))) : 0;
      if (tail >= SHORTEST_PIECE) spans.push({ start: end - tail, end });
      start = end + CUT.length;
    }
    return spans;
  }

  private replaceSecrets(text: string, unnamed: (secret: string) => string): string {
    if (!this.any && (text.length <= 30 || !holdsKey(text))) return text;
    return this.split(text)
      .map(({ text: part, mask = part }) => (mask === HIDDEN && part !== HIDDEN ? unnamed(part) : mask))
      .join("");
  }

  private addMask(text: string, mask: string): void {
    if (text === "" || this.masks.has(text)) return;
    this.masks.set(text, mask);
    this.exact.add(text);
    this.innocent.clear();
  }
}

/** A copy of JSON-like data with each string in it rewritten. */
export function rewriteStrings<T>(data: T, rewrite: (text: string) => string): T {
  if (typeof data === "string") return rewrite(data) as T;
  if (data === null || typeof data !== "object") return data;
  if (Array.isArray(data)) return data.map((item: unknown) => rewriteStrings(item, rewrite)) as T;
  return Object.fromEntries(
    Object.entries(data).map(([key, item]) => [key, rewriteStrings(item, rewrite)]),
  ) as T;
}

/** The keys and strings of JSON-like data. */
export function stringsIn(data: unknown): string[] {
  if (typeof data === "string") return [data];
  if (data === null || typeof data !== "object") return [];
  return (Array.isArray(data) ? data : Object.entries(data)).flatMap(stringsIn);
}
