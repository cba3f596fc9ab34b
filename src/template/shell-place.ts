import { spend } from "./budget.ts";

/** Where a shell would be after reading the start of a command. */
export interface ShellPlace {
  inside?: "'" | '"' | "comment" | "here-document" | "quoted here-document";
  /** The line that ends the here-document. */
  delimiter?: string;
  inBackticks?: boolean;
  /** False if shells differ on something before it, or only a whole parser could tell. The rest is then a guess. */
  isSure: boolean;
}

interface HereDocument {
  delimiter: string;
  isQuoted: boolean;
  stripsTabs: boolean;
}

/** Expansions with nothing in them that could open or close a quote. */
const PLAIN_PARAMETER = /\$\{[#!]?(?:\w+|[@*#?])(?:[\w:=+?%#/,^@*.[\] -]|\$\w)*\}/y;
const PLAIN_ARITHMETIC = /\$\(\((?:[\w +*/%-]|\$\w|\([\w +*/%-]*\))*\)\)/y;
const BACKTICKS = /`(?:[^`\\]|\\.)*`/sy;
const HERE_DOCUMENT = /<<(-?)[ \t]*(?:'([\w.-]+)'|"([\w.-]+)"|(\\?)([\w.-]+))(?=[ \t\n;|&<>)]|$)/y;
const CASE = /case\s/y;

class Scanner {
  private at = 0;
  private isSure = true;
  /** What would close each quote and bracket that is open, outermost first. */
  private readonly open: ('"' | ")")[] = [];
  private pending: HereDocument[] = [];
  /** The last character outside quotes, past any continued line. */
  private previous = "\n";

  constructor(private readonly code: string) {}

  scan(): ShellPlace {
    while (this.at < this.code.length) {
      const place = this.step();
      if (place) return { ...place, isSure: this.isSure };
    }
    return { inside: this.open.at(-1) === '"' ? '"' : undefined, isSure: this.isSure };
  }

  private take(form: RegExp): RegExpExecArray | null {
    form.lastIndex = this.at;
    const match = form.exec(this.code);
    if (match) this.at += match[0].length;
    return match;
  }

  /** Moves to the next `mark`, if there is one. */
  private reach(mark: string): boolean {
    this.at = this.code.indexOf(mark, this.at);
    return this.at >= 0;
  }

  private doubt(): undefined {
    this.isSure = false;
  }

  /** Reads one piece. Gives the place, if the code ends inside that. */
  private step(): Omit<ShellPlace, "isSure"> | undefined {
    const { code, open, previous } = this;
    const mark = code.charAt(this.at);
    this.previous = mark;
    if (mark === "\\") return this.escape(previous);
    if (mark === "$") return this.expansion();
    if (mark === "`") {
      if (this.take(BACKTICKS)) return undefined;
      this.doubt();
      return { ...new Scanner(code.slice(this.at + 1)).scan(), inBackticks: true };
    }
    if (open.at(-1) !== '"' && mark === "<") return this.redirection();
    // The bracket after a pattern of `case` closes nothing.
    if (open.at(-1) === ")" && mark === "c" && this.take(CASE)) return this.doubt();
    this.at++;
    if (mark === open.at(-1)) open.pop();
    else if (open.at(-1) === '"') return undefined;
    else if (mark === '"') open.push('"');
    else if (mark === "(") {
      if (previous === "(") this.doubt();
      open.push(")");
    } else if (mark === "'") {
      if (!this.reach("'")) return { inside: "'" };
      this.at++;
    } else if (mark === "#" && /[ \t\n;&|<>()]/.test(previous)) {
      if (/[&|<>()]/.test(previous)) this.doubt();
      if (previous !== ")" && !this.reach("\n")) return { inside: "comment" };
    } else if (mark === "\n") return this.bodies();
    return undefined;
  }

  private escape(previous: string): undefined {
    const next = this.code.charAt(this.at + 1);
    this.at += 2;
    if (next === "\n") this.previous = previous;
    // A continued line may join the halves of a word or an operator, and a last backslash takes the value's start.
    if (next === "" || (next === "\n" && /[\w<($]/.test(previous))) this.doubt();
  }

  private expansion(): undefined {
    if (this.take(PLAIN_PARAMETER) || this.take(PLAIN_ARITHMETIC)) return;
    const rest = this.code.slice(this.at + 1, this.at + 3);
    const isQuoted = this.open.at(-1) === '"';
    if (/^(?:$|[{[]|\(\(|\$(?:$|[({['"\\]))/.test(rest) || (!isQuoted && rest.startsWith("'"))) this.doubt();
    this.at += /^[($]/.test(rest) ? 2 : 1;
    if (!rest.startsWith("(")) return;
    this.open.push(")");
    this.previous = "(";
  }

  private redirection(): undefined {
    const match = this.take(HERE_DOCUMENT);
    if (match) {
      const [, dash, single, double, backslash, bare] = match;
      const isQuoted = bare === undefined || backslash !== "";
      this.pending.push({ delimiter: single ?? double ?? bare ?? "", isQuoted, stripsTabs: dash !== "" });
      this.previous = "E";
      if (this.open.length > 0) this.doubt();
    } else if (this.take(/<<<|<<?/y)?.[0] === "<<") this.doubt();
  }

  /** Passes the here-documents that start on this line. */
  private bodies(): Omit<ShellPlace, "isSure"> | undefined {
    if (this.pending.length > 0 && this.open.length > 0) this.doubt();
    for (const { delimiter, isQuoted, stripsTabs } of this.pending) {
      for (let line = ""; (stripsTabs ? line.replace(/^\t+/, "") : line) !== delimiter; this.at++) {
        const start = this.at;
        if (!this.reach("\n"))
          return { inside: isQuoted ? "quoted here-document" : "here-document", delimiter };
        line = this.code.slice(start, this.at);
        // What goes on to the next line may take the delimiter with it.
        if (!isQuoted && /`|\\$|\$[({[]/.test(line.replace(/\$\{\w+\}/g, ""))) this.doubt();
      }
    }
    this.pending = [];
    return undefined;
  }
}

export function placeAfter(code: string): ShellPlace {
  spend(code.length / 8);
  return new Scanner(code).scan();
}
