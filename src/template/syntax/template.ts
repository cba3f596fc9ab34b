import { LIMITS } from "../../base/limits.ts";
import { cached } from "../cache.ts";
import { fail, onLine, TemplateError } from "../error.ts";
import { strip } from "../python/text.ts";
import { constantText, type Declared, declaredIn } from "./calls.ts";
import { type Dialect, dialectOf } from "./dialect.ts";
import { ExpressionParser } from "./expression.ts";
import { TAGS } from "./tags.ts";
import { matchAt, RAW_HINT, Tokens } from "./tokens.ts";
import type { Expression, Statement } from "./tree.ts";

const GO_TEMPLATE =
  /\s*(?:[.$]|(?:json|range|index|printf|println|if|with|len|join)\s+[.$"(](?<!range\s+\())/y;

export function isTemplate(text: string): boolean {
  return /\{[{%#]/.test(text);
}

class TemplateParser {
  /** The line of the tag that is being read, and how far lines have been counted. */
  private line = 1;
  private counted = 0;
  /** The tag that ended the last body, with its name taken. */
  private closing: { name: string; tokens: Tokens } | undefined;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
    private readonly isFile: boolean,
    private readonly declared: Declared,
    private at: number,
  ) {}

  whole(): Statement[] {
    try {
      return this.body([], 0);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      if (this.isFile) throw onLine(this.line, error);
      if (this.line === 1) throw error;
      return fail(`${error.message} (line ${this.line} of the template)`, error.hint);
    }
  }

  /** Moves on to the tag at `offset`. */
  private reach(offset: number): void {
    for (; this.counted < offset; this.counted++) if (this.source[this.counted] === "\n") this.line++;
  }

  /** Notes on a statement the line that it starts on, for errors when it is run. */
  private located(read: () => Statement): Statement {
    const { line } = this;
    return this.isFile ? { ...read(), line } : read();
  }

  /** Statements up to one of the tags in `enders`, or, with none, to the end. */
  private body(enders: string[], depth: number): Statement[] {
    const opened = this.line;
    if (depth > LIMITS.depth) fail(`the template is nested more than ${LIMITS.depth} levels deep`);
    const body: Statement[] = [];
    const next = () => matchAt(this.dialect.opener, this.source, this.at);
    for (let tag = next(); tag; tag = next()) {
      const [opener, mark = "", sign] = tag;
      const type = this.dialect.openers.get(mark);
      const { index } = tag;
      this.text(body, index, sign, type !== "output");
      this.reach(index);
      this.at = index + opener.length;
      if (type === "output") body.push(this.located(() => this.output(index)));
      else if (type === "comment") this.comment();
      else if (!this.raw(body)) {
        const tokens = new Tokens(this.source, this.at, this.dialect.blockEnd, false);
        const name = tokens.name();
        this.closing = { name, tokens };
        if (enders.includes(name)) return body;
        body.push(this.located(() => this.statement(name, tokens, depth + 1)));
      }
    }
    if (enders.length > 0) {
      this.line = opened;
      fail(`the template ends without {% ${enders.at(-1)} %}`);
    }
    this.text(body, this.source.length, "", false);
    return body;
  }

  private text(body: Statement[], end: number, sign: string | undefined, beforeBlock: boolean): void {
    let text = this.source.slice(this.at, end);
    if (sign === "-") text = strip(text, null, "end");
    else if (sign !== "+" && beforeBlock && this.dialect.lstrip_blocks) {
      const lineStart = this.source.lastIndexOf("\n", end) + 1;
      if (lineStart >= this.at && strip(this.source.slice(lineStart, end)) === "")
        text = text.slice(0, lineStart - this.at);
    }
    if (text !== "") body.push({ kind: "text", text });
  }

  private passCloser(start: number, closer: string): void {
    this.at = start + closer.length;
    const { trim_blocks, block_end_string, comment_end_string } = this.dialect;
    const trims = trim_blocks && (closer === block_end_string || closer === comment_end_string);
    if (trims && this.source[this.at] === "\n") this.at++;
  }

  private close(tokens: Tokens): void {
    const { start, text } = tokens.end();
    this.passCloser(start, text);
  }

  private comment(): void {
    const end = matchAt(this.dialect.commentEnd, this.source, this.at);
    if (!end)
      fail(
        "{# starts a comment that is never closed",
        "for the shell's ${#name}, write {% raw %}${#name}{% endraw %}",
      );
    this.passCloser(end.index, end[0]);
  }

  private raw(body: Statement[]): boolean {
    const start = matchAt(this.dialect.raw, this.source, this.at);
    if (!start) return false;
    this.at += start[0].length;
    const end =
      matchAt(this.dialect.rawEnd, this.source, this.at) ?? fail("the template ends without {% endraw %}");
    const [whole, sign, closer = ""] = end;
    this.text(body, end.index, sign, true);
    this.passCloser(end.index + whole.length - closer.length, closer);
    return true;
  }

  private output(start: number): Statement {
    if (matchAt(GO_TEMPLATE, this.source, this.at)) {
      const tag = /^.*?(?:\}\}|$)/m.exec(this.source.slice(start, start + 200))?.[0] ?? "";
      fail(
        `${tag} is not a Jinja expression`,
        RAW_HINT.replace("{{ ... }}", () => tag),
      );
    }
    const tokens = new Tokens(this.source, this.at, this.dialect.outputEnd, !this.isFile);
    const value = new ExpressionParser(tokens, embed, this.declared).tuple();
    this.close(tokens);
    return { kind: "output", value, source: this.source.slice(start, this.at).trimEnd() };
  }

  /** The body after `tokens`, and what follows an `elif` or `else`, up to the tag that ends it all. */
  private branches(
    tokens: Tokens,
    enders: string[],
    depth: number,
  ): { body: Statement[]; otherwise: Statement[] } {
    this.close(tokens);
    const body = this.body(enders, depth);
    const { name, tokens: next } = this.closing ?? { name: "", tokens };
    if (name === "elif") return { body, otherwise: [this.located(() => this.statement("if", next, depth))] };
    if (name === "else") return { body, otherwise: this.branches(next, enders.slice(-1), depth).body };
    if (name === "endblock" && next.current.kind === "name") next.name();
    this.close(next);
    return { body, otherwise: [] };
  }

  private statement(name: string, tokens: Tokens, depth: number): Statement {
    const read = Object.hasOwn(TAGS, name) ? TAGS[name] : undefined;
    if (!read) {
      if (/^(?:end|else$|elif$)/.test(name)) tokens.refuse(`${name} does not fit the open block`);
      return tokens.refuse(
        `the tag ${name} is not supported`,
        name === "do" ? "write {% set _ = ... %}" : `the tags are ${Object.keys(TAGS).join(", ")} and raw`,
      );
    }
    const opened = this.at;
    return read({
      tokens,
      parser: new ExpressionParser(tokens, embed, this.declared),
      dialect: this.dialect.line,
      source: () => `{% ${name} %}`,
      close: () => this.close(tokens),
      branches: (...enders) => this.branches(tokens, enders, depth),
      passed: () => this.source.slice(opened, this.at),
    });
  }
}

/** The first line of a template may be `#jinja2: lstrip_blocks: True`. One that is included has its reader's. */
function parse(written: string, isFile: boolean, inherited?: string): Statement[] {
  const source = written.replace(/\r\n?/g, "\n");
  const [header = "", settings = inherited ?? ""] =
    (inherited === undefined && /^#jinja2:(.*)\n/.exec(source)) || [];
  const declared = declaredIn(source, inherited !== undefined);
  // Jinja drops a template's last newline; the renderer puts it back, as Ansible does.
  return new TemplateParser(
    source.replace(/\n$/, ""),
    dialectOf(settings),
    isFile,
    declared,
    header.length,
  ).whole();
}

function embed(node: Expression): Expression {
  const text = constantText(node);
  return text !== undefined && /\{\{.*\}\}/s.test(text)
    ? { kind: "template", body: parseInline(text) }
    : node;
}

/** A string in a playbook. */
export const parseInline = cached((source) => parse(source, false));

/** A template file. */
export const parseFile = cached((source) => parse(source, true));

const includedIn = cached((dialect) => cached((source) => parse(source, true, dialect)));

/** A template that another includes, imports or extends. */
export const parseIncluded = (source: string, dialect: string) => includedIn(dialect)(source);

/** A bare expression, as after `when`. */
export const parseExpression = cached((source): Expression => {
  const tokens = new Tokens(source, 0, /$/y, /^\s*\{\{.*\}\}\s*$/s.test(source));
  const expression = new ExpressionParser(tokens, embed, new Set(), true).tuple();
  tokens.end();
  return expression;
});
