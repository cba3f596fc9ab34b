import { LIMITS } from "../../base/limits.ts";
import type { Value } from "../../base/values/value.ts";
import type { Operator } from "../python/arithmetic.ts";
import { bindBuiltin, bindCall, type Declared } from "./calls.ts";
import type { Tokens } from "./tokens.ts";
import type { Arguments, Comparison, Expression } from "./tree.ts";

const WORDS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const constant = (value: Value): Expression => ({ kind: "constant", value });

/** Jinja's grammar, one method for each level of precedence, loosest first. */
export class ExpressionParser {
  private depth = 0;

  constructor(
    private readonly tokens: Tokens,
    private readonly embed: (node: Expression) => Expression,
    private readonly declared: Declared,
    private readonly isCondition = false,
  ) {}

  /** An expression, or several with commas, which make a tuple. */
  tuple(item = () => this.choice()): Expression {
    const first = item();
    if (!this.tokens.at(",")) return first;
    const items = [first];
    while (this.tokens.take(",") && this.tokens.current.kind !== "end" && !this.tokens.at(")"))
      items.push(item());
    return { kind: "tuple", items };
  }

  choice(): Expression {
    let yes = this.or();
    while (this.tokens.take("if")) {
      yes = { kind: "choice", yes, condition: this.or(), no: this.tokens.take("else") && this.choice() };
    }
    return yes;
  }

  or(): Expression {
    if (++this.depth > LIMITS.depth) this.tokens.refuse(`more than ${LIMITS.depth} levels of nesting`);
    let left = this.and();
    while (this.tokens.take("or")) left = { kind: "or", left, right: this.and() };
    this.depth--;
    return left;
  }

  private and(): Expression {
    let left = this.not();
    while (this.tokens.take("and")) left = { kind: "and", left, right: this.not() };
    return left;
  }

  private not(): Expression {
    return this.tokens.take("not") ? { kind: "not", operand: this.not() } : this.compare();
  }

  private compare(): Expression {
    const first = this.sum();
    const rest: [Comparison, Expression][] = [];
    for (;;) {
      const operator = this.tokens.take("==", "!=", "<", "<=", ">", ">=", "in", "not");
      if (!operator) return rest.length === 0 ? first : { kind: "compare", first, rest };
      if (operator === "not") this.tokens.expect("in");
      rest.push([operator === "not" ? "not in" : operator, this.sum()]);
    }
  }

  private arithmetic(operators: Operator[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator = this.tokens.take(...operators); operator; operator = this.tokens.take(...operators)) {
      left = { kind: "arithmetic", operator, left, right: operand() };
    }
    return left;
  }

  private sum(): Expression {
    return this.arithmetic(["+", "-"], () => {
      const first = this.product();
      const items = [first];
      while (this.tokens.take("~")) items.push(this.product());
      return items.length === 1 ? first : { kind: "concat", items };
    });
  }

  private product(): Expression {
    return this.arithmetic(["*", "/", "//", "%"], () => this.arithmetic(["**"], () => this.filtered()));
  }

  private filtered(): Expression {
    let node = this.signed();
    for (let mark = this.tokens.take("|", "is"); mark; mark = this.tokens.take("|", "is")) {
      if (mark === "is") node = this.test(node);
      else node = this.filter(node);
    }
    return node;
  }

  /** The filter that comes next, applied to `input`. */
  filter(input: Expression): Expression {
    return bindBuiltin("filter", this.dottedName(), input, this.arguments());
  }

  private test(input: Expression): Expression {
    const { tokens } = this;
    const negated = tokens.take("not");
    const name = this.dottedName();
    const { kind } = tokens.current;
    const bare =
      kind === "literal" ||
      tokens.at("[", "{") ||
      (kind === "name" && !tokens.at("else", "or", "and", "if", "recursive"));
    const test = bindBuiltin(
      "test",
      name,
      input,
      bare ? { args: [this.postfix()], named: [] } : this.arguments(),
    );
    return negated ? { kind: "not", operand: test } : test;
  }

  private dottedName(): string {
    let name = this.tokens.name();
    while (this.tokens.take(".")) name += `.${this.tokens.name()}`;
    return name;
  }

  private signed(): Expression {
    const sign = this.tokens.take("-", "+");
    return sign ? { kind: sign === "-" ? "negative" : "positive", operand: this.signed() } : this.postfix();
  }

  private postfix(): Expression {
    const { tokens } = this;
    const { start } = tokens.current;
    let owner = this.primary();
    while (tokens.at(".", "[", "(")) {
      const spelling = tokens.source.slice(start, tokens.taken);
      if (tokens.take(".")) {
        const key = typeof tokens.current.value === "number" ? Number(tokens.next().value) : tokens.name();
        owner = { kind: "item", owner, key: constant(key), spelling };
      } else if (tokens.take("[")) {
        owner = this.subscript(owner, spelling);
        tokens.expect("]");
      } else owner = bindCall(owner, this.arguments(), this.embed, this.declared);
    }
    return owner;
  }

  private subscript(owner: Expression, spelling: string): Expression {
    const bound = () => (this.tokens.at(":", "]") ? constant(null) : this.choice());
    const key = this.tokens.at(":") ? constant(null) : this.choice();
    if (!this.tokens.take(":")) return { kind: "item", owner, key, spelling };
    return { kind: "slice", owner, bounds: [key, bound(), this.tokens.take(":") ? bound() : constant(null)] };
  }

  separated<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.tokens.take(closer)) {
      items.push(item());
      if (!this.tokens.take(",") && !this.tokens.at(closer)) this.tokens.unexpected(`, or ${closer}`);
    }
    return items;
  }

  private arguments(): Arguments {
    const { tokens } = this;
    const given: Arguments = { args: [], named: [] };
    if (!tokens.take("(")) return given;
    this.separated(")", () => {
      if (tokens.take("*")) return given.args.push({ kind: "spread", operand: this.choice() });
      if (tokens.take("**")) return given.named.push(["**", this.choice()]);
      if (tokens.current.kind !== "name" || !tokens.followedBy(/\s*=(?!=)/y)) {
        if (given.named.length > 0) tokens.refuse("an argument without a name follows a named one");
        return given.args.push(this.choice());
      }
      const name = tokens.name();
      if (given.named.some(([other]) => other === name)) tokens.refuse(`the argument ${name} is given twice`);
      tokens.next();
      return given.named.push([name, this.choice()]);
    });
    return given;
  }

  private primary(): Expression {
    const { tokens } = this;
    if (tokens.current.kind === "name") {
      const name = tokens.name();
      return WORDS.has(name) ? constant(WORDS.get(name) ?? null) : { kind: "name", name };
    }
    if (tokens.current.kind === "literal") {
      let value = tokens.next().value ?? null;
      while (typeof value === "string" && typeof tokens.current.value === "string")
        value += tokens.next().value;
      return this.isCondition ? this.embed(constant(value)) : constant(value);
    }
    if (tokens.take("[")) return { kind: "list", items: this.separated("]", () => this.choice()) };
    if (tokens.take("{")) return this.braces();
    if (!tokens.take("(")) tokens.unexpected("a value");
    const inner: Expression = tokens.at(")") ? { kind: "tuple", items: [] } : this.tuple();
    tokens.expect(")");
    return inner;
  }

  private braces(): Expression {
    const { tokens } = this;
    if (tokens.at("{") && !this.isCondition) tokens.unexpected("a value");
    if (tokens.take("{")) {
      const operand = this.choice();
      tokens.expect("}");
      tokens.expect("}");
      return { kind: "spliced", operand };
    }
    const entry = (): [Expression, Expression] => {
      const key = this.choice();
      tokens.expect(":");
      return [key, this.choice()];
    };
    return { kind: "dict", entries: this.separated("}", entry) };
  }
}
