import { withinBudget } from "./budget.ts";
import { FILTERS } from "./library/filters.ts";
import { TESTS } from "./library/tests.ts";
import { isMarkedForShell } from "./shell-guard.ts";
import { constantText } from "./syntax/calls.ts";
import { parseExpression, parseFile, parseInline } from "./syntax/template.ts";
import type { Expression, Statement, Target } from "./syntax/tree.ts";

interface Analysis {
  /** The variables that it reads from its scope. */
  names: Set<string>;
  /** Attributes and keys that it spells out, wherever they stand. */
  attributes: Set<string>;
  /** The names that it reads only under `default`, or that it tests with `is defined`. */
  guarded: Set<string>;
  /** Each `{{ }}` that does not end in `quote` or `safe`. */
  unquoted: string[];
  /** If it includes, imports or extends others: those whose names it spells out. */
  templates?: string[];
}

const DEFINED = [TESTS.find("defined"), TESTS.find("undefined")];
const TAKES_KEYS = /(?:^|\.)(?:map|extract|selectattr|rejectattr|get)$/;

function children(node: Expression): Expression[] {
  switch (node.kind) {
    case "constant":
    case "name":
    case "template":
    case "captured":
    case "macro":
      return [];
    case "dict":
      return node.entries.flat();
    case "item":
      return [node.owner, node.key];
    case "slice":
      return [node.owner, ...node.bounds];
    case "compare":
      return [node.first, ...node.rest.map(([, operand]) => operand)];
    case "choice":
      return [node.condition, node.yes, ...(node.no ? [node.no] : [])];
    default:
      if ("items" in node) return node.items;
      if ("operand" in node) return [node.operand];
      if ("left" in node) return [node.left, node.right];
      return [
        ...("input" in node ? [node.input] : []),
        ...("callee" in node ? [node.callee] : []),
        ...node.args,
        ...node.named.map(([, value]) => value),
      ];
  }
}

const namesIn = (target: Target): string[] =>
  typeof target === "string" ? [target] : Array.isArray(target) ? target.flatMap(namesIn) : [];

class Analyser {
  readonly names = new Set<string>();
  readonly attributes = new Set<string>();
  readonly unquoted: string[] = [];
  templates?: string[];
  /** A macro sees the names that are set after it, so its body is analysed last. */
  readonly macros: (() => void)[] = [];
  private readonly bare = new Set<string>();
  private readonly tested = new Set<string>();

  guarded(): Set<string> {
    return new Set([...this.names].filter((name) => this.tested.has(name) || !this.bare.has(name)));
  }

  statements(body: Statement[], locals: Set<string>): void {
    for (const statement of body) {
      if (statement.kind === "output") {
        this.expression(statement.value, locals);
        // A constant, such as an escaped brace, is the author's own text.
        if (!isMarkedForShell(statement.value) && statement.value.kind !== "constant")
          this.unquoted.push(statement.source);
      } else if (statement.kind === "set") {
        this.expression(statement.value, locals);
        for (const name of namesIn(statement.target)) locals.add(name);
      } else if (statement.kind === "if") {
        this.expression(statement.condition, locals);
        // Neither branch sees what the other sets, and what follows sees both.
        const inOtherwise = statement.otherwise.length > 0 ? new Set(locals) : new Set<string>();
        this.statements(statement.body, locals);
        this.statements(statement.otherwise, inOtherwise);
        for (const name of inOtherwise) locals.add(name);
      } else if (statement.kind === "for") {
        this.expression(statement.items, locals);
        const inner = new Set([...locals, "loop", ...namesIn(statement.target)]);
        if (statement.condition) this.expression(statement.condition, inner);
        this.statements(statement.body, inner);
        this.statements(statement.otherwise, new Set(locals));
      } else if (statement.kind === "with") {
        for (const [, value] of statement.names) this.expression(value, locals);
        this.statements(
          statement.body,
          new Set([...locals, ...statement.names.flatMap(([one]) => namesIn(one))]),
        );
      } else if (statement.kind === "block") this.statements(statement.body, new Set([...locals, "super"]));
      else if (statement.kind !== "text") {
        const { template } = statement;
        this.expression(template, locals);
        const named = (template.kind === "list" ? template.items : [template]).flatMap(
          (one) => constantText(one) ?? [],
        );
        this.templates = [...(this.templates ?? []), ...named];
        const names = statement.kind === "import" ? statement.names : [];
        for (const name of typeof names === "string" ? [names] : names.map(([, alias]) => alias))
          locals.add(name);
      }
    }
  }

  expression(node: Expression, locals: Set<string>, guard?: "default" | "test"): void {
    if (node.kind === "name" && !locals.has(node.name)) {
      this.names.add(node.name);
      if (guard !== "default") (guard === "test" ? this.tested : this.bare).add(node.name);
    }
    if (node.kind === "macro") {
      this.macros.push(() => {
        const inner = new Set([...locals, ...node.takes, ...node.parameters.map(([name]) => name)]);
        for (const [, otherwise] of node.parameters) if (otherwise) this.expression(otherwise, inner);
        this.statements(node.body, inner);
      });
    } else if ("body" in node) this.statements(node.body, new Set(locals));
    if (node.kind === "item") this.keys([node.key]);
    if ("input" in node) {
      this.keys(TAKES_KEYS.test(node.name) ? node.args : []);
      this.keys(node.named.filter(([keyword]) => keyword === "attribute").map(([, value]) => value));
    }
    const own =
      "input" in node &&
      (DEFINED.includes(node.target) ? "test" : node.target === FILTERS.find("default") && "default");
    // An undefined value travels up through attributes and filters, and through nothing else.
    const passed = "input" in node || "owner" in node ? guard : undefined;
    for (const [at, child] of children(node).entries())
      this.expression(child, locals, (at === 0 && own) || passed);
  }

  private keys(nodes: Expression[]): void {
    for (const node of nodes) {
      if (node.kind === "list") this.keys(node.items);
      const text = constantText(node);
      for (const key of text === undefined ? [] : [text, ...text.split(".")]) this.attributes.add(key);
    }
  }
}

/** What can be told without running it. Throws `TemplateError` for all that is outside the subset. */
export function analyse(source: string, kind: "template" | "expression" | "file"): Analysis {
  return withinBudget(() => {
    const analyser = new Analyser();
    if (kind === "expression") analyser.expression(parseExpression(source), new Set());
    else analyser.statements(kind === "file" ? parseFile(source) : parseInline(source), new Set());
    for (const analyseBody of analyser.macros) analyseBody();
    const { names, attributes, unquoted, templates } = analyser;
    return { names, attributes, guarded: analyser.guarded(), unquoted, templates };
  });
}
