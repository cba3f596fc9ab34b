import type { ExpressionParser } from "./expression.ts";
import type { Tokens } from "./tokens.ts";
import type { Expression, Macro, Statement, Target } from "./tree.ts";

/** A `{% %}` tag whose name has been taken, and the template around it. */
export interface OpenTag {
  tokens: Tokens;
  parser: ExpressionParser;
  /** The settings that a template which this one reads is parsed with. */
  dialect: string;
  /** The tag as it was written. */
  source(): string;
  close(): void;
  /** Closes the tag, and reads its body and what follows an `elif` or `else`, up to the last of `enders`. */
  branches(...enders: string[]): { body: Statement[]; otherwise: Statement[] };
  /** What has been read since the tag was opened. */
  passed(): string;
}

function target(tokens: Tokens, inSet = false): Target {
  const one = (): Target => {
    if (!tokens.take("(")) {
      const name = tokens.name();
      return inSet && tokens.take(".") ? { namespace: name, attribute: tokens.name() } : name;
    }
    const inner = target(tokens);
    tokens.expect(")");
    return inner;
  };
  const first = one();
  const all = [first];
  while (tokens.take(",")) all.push(one());
  return all.length === 1 ? first : all;
}

function parameters({ tokens, parser }: OpenTag): Macro["parameters"] {
  tokens.expect("(");
  const all = parser.separated(")", (): Macro["parameters"][number] => [
    tokens.name(),
    tokens.take("=") && parser.choice(),
  ]);
  if (all.some(([, otherwise], at) => !otherwise && all[at - 1]?.[1]))
    tokens.refuse("an argument without a default follows one that has one");
  return all;
}

function macro(tag: OpenTag, name: string, declared: Macro["parameters"], ender: string): Macro {
  const { body } = tag.branches(ender);
  return {
    kind: "macro",
    name,
    parameters: declared,
    body,
    takes: tag.passed().match(/\b(?:varargs|kwargs|caller)\b/g) ?? [],
  };
}

/** A body whose text goes through filters. They stand before it, so it is filled in afterwards. */
function filtered(tag: OpenTag, ender: string, hasFilter: boolean): Expression {
  const captured: Expression = { kind: "captured", body: [] };
  let value: Expression = captured;
  if (hasFilter) {
    do value = tag.parser.filter(value);
    while (tag.tokens.take("|"));
  }
  captured.body = tag.branches(ender).body;
  return value;
}

/** Takes a final `with context` or `without context`, and closes the tag. */
function withContext(tag: OpenTag, usually: boolean): boolean {
  const word = tag.tokens.take("with", "without");
  if (word) tag.tokens.expect("context");
  tag.close();
  return word ? word === "with" : usually;
}

const reference = ({ parser, dialect }: OpenTag) => ({ template: parser.choice(), dialect });

export const TAGS: Record<string, (tag: OpenTag) => Statement> = {
  if: (tag) => ({ kind: "if", condition: tag.parser.tuple(), ...tag.branches("elif", "else", "endif") }),
  for(tag) {
    const { tokens, parser } = tag;
    const names = target(tokens);
    tokens.expect("in");
    const items = parser.tuple(() => parser.or());
    const condition = tokens.take("if") && parser.choice();
    const recursive = tokens.take("recursive") !== undefined;
    return { kind: "for", target: names, items, condition, recursive, ...tag.branches("else", "endfor") };
  },
  set(tag) {
    const { tokens, parser } = tag;
    const names = target(tokens, true);
    if (!tokens.take("="))
      return { kind: "set", target: names, value: filtered(tag, "endset", tokens.take("|") !== undefined) };
    const value = parser.tuple();
    tag.close();
    return { kind: "set", target: names, value };
  },
  with(tag) {
    const { tokens, parser } = tag;
    const names: [Target, Expression][] = [];
    while (tokens.current.kind !== "end") {
      if (names.length > 0) tokens.expect(",");
      const name = target(tokens);
      tokens.expect("=");
      names.push([name, parser.choice()]);
    }
    return { kind: "with", names, body: tag.branches("endwith").body };
  },
  filter: (tag) => ({ kind: "output", source: tag.source(), value: filtered(tag, "endfilter", true) }),
  macro(tag) {
    const name = tag.tokens.name();
    return { kind: "set", target: name, value: macro(tag, name, parameters(tag), "endmacro") };
  },
  call(tag) {
    const declared = tag.tokens.at("(") ? parameters(tag) : [];
    const value = tag.parser.choice();
    if (value.kind !== "invoke") return tag.tokens.refuse("call needs a call of a macro");
    const source = tag.source();
    value.named.push(["caller", macro(tag, "caller", declared, "endcall")]);
    return { kind: "output", source, value };
  },
  include(tag) {
    const named = reference(tag);
    const optional = tag.tokens.take("ignore") !== undefined;
    if (optional) tag.tokens.expect("missing");
    return { kind: "include", ...named, optional, withContext: withContext(tag, true) };
  },
  import(tag) {
    const named = reference(tag);
    tag.tokens.expect("as");
    return { kind: "import", ...named, names: tag.tokens.name(), withContext: withContext(tag, false) };
  },
  from(tag) {
    const { tokens } = tag;
    const named = reference(tag);
    tokens.expect("import");
    const names: [string, string][] = [];
    do {
      const name = tokens.name();
      if (name.startsWith("_")) tokens.refuse("a name that starts with _ cannot be imported");
      names.push([name, tokens.take("as") ? tokens.name() : name]);
    } while (tokens.take(","));
    return { kind: "import", ...named, names, withContext: withContext(tag, false) };
  },
  extends(tag) {
    const named = reference(tag);
    tag.close();
    return { kind: "extends", ...named };
  },
  block(tag) {
    const name = tag.tokens.name();
    const scoped = tag.tokens.take("scoped") !== undefined;
    return { kind: "block", name, scoped, body: tag.branches("endblock").body };
  },
};
