import { didYouMean } from "../../base/errors/suggest.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import { Unread, type Value } from "../../base/values/value.ts";
import { LockedValue } from "../../base/vault/contents.ts";
import { plainScalar } from "../../yaml/scalars.ts";
import { spend } from "../budget.ts";
import { fail, Missing, missingOrThrow } from "../error.ts";
import { LazyDict } from "../lazy-dict.ts";
import type { Named } from "../library/builtin.ts";
import { apply } from "../library/filters.ts";
import { isLookup } from "../library/functions.ts";
import { changesInPlace } from "../library/in-place.ts";
import { allVariables } from "../lookups/variables.ts";
import { itemOf, readUnlessMissing, sliceOf } from "../python/access.ts";
import { negate, operate } from "../python/arithmetic.ts";
import { COMPARISONS } from "../python/compare.ts";
import { Instance, Namespace } from "../python/instance.ts";
import {
  asDict,
  asString,
  dictOf,
  expected,
  isTrue,
  type Known,
  members,
  read,
  readOperand,
  tuple,
} from "../python/kinds.ts";
import { formatAll, toText } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { hasSpread } from "../syntax/calls.ts";
import type { Arguments, Expression, Macro, Statement } from "../syntax/tree.ts";
import { textsIn } from "../texts.ts";
import { privateCopy } from "./private-copy.ts";

/** The value of `omit`. It is text, so that it survives the journal. */
export const OMIT = "__omit_place_holder__7d1c0b5e9a4f4e62b3a8";

/** What `a if b` gives when `b` is false: undefined, yet it prints as nothing. */
export const NO_ELSE = new Missing("an inline if with no else gave no value");

const NO_KEYWORDS: Named = new Map();

/** What all the interpreters of one template share. */
export interface Rendering {
  scope: Scope;
  file?: string;
  /** Its own copies of the variables, if it may change them in place. */
  copies?: Map<string, Value>;
  /** How many macros and templates are running inside each other. */
  depth: number;
}

/** What a `{{ }}` adds to the text around it. */
export function printed(value: Value): string {
  return value === null || value === NO_ELSE || value === OMIT ? "" : toText(value);
}

/**
 * Ansible pastes the text of a `{{ }}` into a condition and parses the result. The text may come
 * from a host, so here it counts only if it spells a number or a boolean.
 */
function splice(value: Known): Value {
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (/^(?:[Tt]rue|[Ff]alse|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(text)) return plainScalar(text);
  return fail(
    "a {{ }} in a condition gave text, which is never run as code",
    "remove the braces, and compare the value itself",
  );
}

/** Whether it is a variable, or a part of one. */
export function isVariable(node: Expression): boolean {
  return node.kind === "name" || (node.kind === "item" && isVariable(node.owner));
}

/** The entries of a lazy dict, such as `hostvars`, are read only by the filter that takes them out. */
const isLazy = (value: Value) => (Array.isArray(value) ? value[0] : value) instanceof LazyDict;

/** Evaluates expressions. */
export abstract class Evaluator {
  protected locals: Map<string, Value> | undefined;
  /** What the expression at hand has read, and what its filters have made so far. */
  private sources: Value[] = [];
  private steps: Value[] = [];

  constructor(
    protected readonly rendering: Rendering,
    /** Whose names it sees. Without one, the scope's. */
    private readonly outer?: Evaluator | "nothing",
  ) {}

  /** What a body prints. */
  protected abstract capture(body: Statement[], keepsKind: boolean): Value;
  protected abstract macro(macro: Macro): Value;

  protected define(name: string, value: Value): void {
    this.locals ??= new Map();
    this.locals.set(name, value);
  }

  protected variable(name: string): Value {
    const local = this.locals?.get(name);
    if (local !== undefined) return local;
    if (name === "omit") return OMIT;
    if (this.outer === "nothing")
      return new Missing(`"${name}" is undefined`, () => "end the import or include with: with context");
    if (this.outer) return this.outer.variable(name);
    const { scope, copies } = this.rendering;
    const copy = copies?.get(name);
    if (copy !== undefined) return copy;
    try {
      const given = scope.get(name);
      const value = given === undefined && name === "vars" ? allVariables(scope) : given;
      if (value !== undefined) return copies?.set(name, privateCopy(value)).get(name) ?? value;
    } catch (error) {
      return missingOrThrow(error);
    }
    return new Missing(`"${name}" is undefined`, () => didYouMean(name, scope.names()));
  }

  private all(nodes: Expression[]): Value[] {
    const values: Value[] = [];
    for (const node of nodes) {
      if (node.kind !== "spread") values.push(this.evaluate(node));
      else for (const item of members(this.evaluate(node))) values.push(item);
    }
    return values;
  }

  private known(node: Expression): Known {
    return read(this.evaluate(node));
  }

  private operand(node: Expression): Value {
    return readOperand(this.evaluate(node));
  }

  private keywords({ named }: Arguments): Named {
    if (named.length === 0) return NO_KEYWORDS;
    const keywords = new Map<string, Value>();
    for (const [name, node] of named) {
      const value = this.evaluate(node);
      for (const [key, item] of name === "**" ? asDict(value) : [[name, value] as const]) {
        if (keywords.has(asString(key))) fail(`the argument ${key} is given twice`);
        keywords.set(asString(key), item);
      }
    }
    return keywords;
  }

  private compare({ first, rest }: Expression & { kind: "compare" }): boolean {
    let left = this.operand(first);
    return rest.every(([operator, node]) => {
      const right = this.operand(node);
      const holds = COMPARISONS[operator](left, right);
      left = right;
      return holds;
    });
  }

  private tell(made: Value[]): void {
    const { sources } = this;
    this.rendering.scope.printed?.(
      () => made.flatMap(textsIn),
      () => sources.flatMap(textsIn),
    );
  }

  private source(value: Value): Value {
    this.sources.push(value);
    return value;
  }

  /** For a value from outside the expression, which may also be made of what it has read. */
  private fetched(value: Value): Value {
    this.tell([value]);
    this.sources = [...this.sources, value];
    return value;
  }

  private item(node: Expression & { kind: "item" }): Value {
    const owner = this.evaluate(node.owner);
    // Of a list or dict that a variable holds, only the part that is taken counts as read.
    const narrows = isVariable(node.owner) && this.sources.at(-1) === owner && typeof owner !== "string";
    if (narrows) this.sources.pop();
    const item = itemOf(
      owner,
      node.key.kind === "constant" ? node.key.value : this.evaluate(node.key),
      node.spelling,
    );
    return narrows || isLazy(owner) ? this.source(item) : item;
  }

  private filter(node: Expression & { kind: "filter" | "test" | "method" }): Value {
    const input = node.target.takesEncrypted ? this.orEncrypted(node.input) : this.evaluate(node.input);
    // A count of a variable's items is made of none of them, and every host may count a group of thousands.
    const counts = node.kind === "filter" && node.name === "length" && isVariable(node.input);
    if (counts && typeof input !== "string" && this.sources.at(-1) === input) this.sources.pop();
    const args = this.all(node.args);
    const named = this.keywords(node);
    // A macro of an imported template may have the name of a method.
    if (node.kind === "method" && input instanceof Namespace)
      return this.call(itemOf(input, node.name), args, named);
    if (hasSpread(node)) node.target.check(node.name, args.length, [...named.keys()]);
    if (changesInPlace(node.target)) {
      if (!this.rendering.copies) fail(`${node.name} must be spelt out to be called`);
      this.tell([...args, ...named.values()]);
    }
    const value =
      input instanceof Encrypted
        ? node.target.call(input, args, named)
        : apply(node.name, node.target, input, args, named);
    this.steps.push(value);
    return isLazy(input) || args.some(isLazy) ? this.source(value) : value;
  }

  private orEncrypted(node: Expression): Value {
    try {
      return this.evaluate(node);
    } catch (error) {
      const isLocked =
        error instanceof LockedValue || (error instanceof Unread && error.value instanceof Encrypted);
      if (isLocked && isVariable(node)) return error.value;
      throw error;
    }
  }

  private invoke(node: Expression & { kind: "invoke" }): Value {
    return this.call(this.evaluate(node.callee), this.all(node.args), this.keywords(node));
  }

  private call(callee: Value, args: Value[], named: Named): Value {
    if (!(callee instanceof Instance) || !callee.call) return expected("a macro", callee);
    // The macro sees only its arguments, and not what they were made of.
    this.tell([...args, ...named.values()]);
    return this.source(readUnlessMissing(callee.call(args, named)));
  }

  private callFunction(node: Expression & { kind: "call" }): Value {
    const { scope, copies } = this.rendering;
    const [args, named] = [this.all(node.args), this.keywords(node)];
    const isOwn = !isLookup(node.target);
    // An instance does not show what it holds, and a template that a lookup renders sees only its variables.
    this.tell([...(isOwn ? args : []), ...named.values()]);
    const value = readUnlessMissing(node.target(args, named, scope));
    return this.fetched(copies && !isOwn ? privateCopy(value) : value);
  }

  /** Evaluates a whole expression, and tells the scope what it made of what. */
  trace(node: Expression): Value {
    this.sources = [];
    this.steps = [];
    try {
      const value = this.evaluate(node);
      this.tell([value]);
      return value;
    } catch (error) {
      // The message may quote what a filter was given.
      for (const step of this.steps) this.tell([step]);
      throw error;
    }
  }

  /** The result may be `Missing` or an `Instance`, and never any other `Unreadable`. */
  evaluate(node: Expression): Value {
    spend(1);
    switch (node.kind) {
      case "constant":
        return this.source(node.value);
      case "name":
        return this.source(readUnlessMissing(this.variable(node.name)));
      case "list":
        return this.all(node.items);
      case "tuple":
        return tuple(this.all(node.items));
      case "dict":
        return dictOf(node.entries.map(([key, value]) => [this.known(key), this.evaluate(value)]));
      case "concat":
        return formatAll(this.all(node.items), (item) => (item === NO_ELSE ? "" : toText(item)), "");
      case "item":
        return this.item(node);
      case "slice": {
        const [owner = null, from = null, to = null, by = null] = this.all([node.owner, ...node.bounds]);
        return owner instanceof Missing ? owner : sliceOf(owner, from, to, by);
      }
      case "not":
        return !isTrue(this.evaluate(node.operand));
      case "negative":
        return negate(this.known(node.operand));
      case "positive":
        return negate(negate(this.known(node.operand)));
      case "and":
      case "or": {
        const left = this.evaluate(node.left);
        return isTrue(left) === (node.kind === "or") ? left : this.evaluate(node.right);
      }
      case "arithmetic":
        return operate(node.operator, this.operand(node.left), this.operand(node.right));
      case "compare":
        return this.compare(node);
      case "choice":
        if (isTrue(this.evaluate(node.condition))) return this.evaluate(node.yes);
        return node.no ? this.evaluate(node.no) : NO_ELSE;
      case "filter":
      case "test":
      case "method":
        return this.filter(node);
      case "call":
        return this.callFunction(node);
      case "spliced":
        return splice(this.known(node.operand));
      case "spread":
        return this.evaluate(node.operand);
      case "invoke":
        return this.invoke(node);
      case "macro":
        return this.macro(node);
      case "template":
      case "captured":
        return this.source(this.capture(node.body, node.kind === "captured"));
    }
  }
}
