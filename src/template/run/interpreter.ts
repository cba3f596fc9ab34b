import { dirname, resolve } from "node:path";
import { formatPlace } from "../../base/errors/problem.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail, Missing, onLine, TemplateError } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { readFirst } from "../lookups/files.ts";
import { Callable, Namespace } from "../python/instance.ts";
import { asString, isTrue, members, read, tuple } from "../python/kinds.ts";
import { formatAll } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { parseIncluded } from "../syntax/template.ts";
import type { Macro, Output, Reference, Statement, Target } from "../syntax/tree.ts";
import { Evaluator, NO_ELSE, printed, type Rendering } from "./evaluator.ts";
import { Loop } from "./loop.ts";
import { mayChangeInPlace } from "./private-copy.ts";

/** Takes a template's text, and the value of each `{{ }}` with its tag. */
type Emit = (value: Value, tag?: Output) => void;
type Of<Kind> = Statement & { kind: Kind };

interface Template {
  body: Statement[];
  /** Set for one that another has read, whose errors must name it. */
  file?: string;
}

/** A template with those that it extends. */
interface Family {
  top: Interpreter;
  /** The child first. */
  templates: Template[];
  /** The template that the running one has named with `extends`. */
  parent?: Template;
}

function blocksIn(body: Statement[]): Of<"block">[] {
  return body.flatMap((one) => [
    ...(one.kind === "block" ? [one] : []),
    ...("body" in one ? blocksIn(one.body) : []),
    ...("otherwise" in one ? blocksIn(one.otherwise) : []),
  ]);
}

/** Ansible prints a tuple as a list. */
function withoutTuples(value: Value): Value {
  spend(1);
  if (Array.isArray(value)) return value.map(withoutTuples);
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, withoutTuples(item)])) : value;
}

function inFile<T>(file: string | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!file || !(error instanceof TemplateError) || error.line === undefined) throw error;
    const message = `${formatPlace({ file, line: error.line })}: ${error.message}`;
    throw new TemplateError(message, error.hint, error.undefinedName);
  }
}

/** Runs statements. A body with names of its own, such as a loop's, has an interpreter of its own. */
export class Interpreter extends Evaluator {
  private family?: Family;
  private file?: string;

  /** `file` is where the source is from. The templates that it names are looked for beside that too. */
  static of(source: string, scope: Scope, file?: string): Interpreter {
    const rendering: Rendering = { scope, file, depth: 0 };
    if (mayChangeInPlace(source)) rendering.copies = new Map();
    return new Interpreter(rendering);
  }

  runTemplate(template: Template, emit: Emit): void {
    const family: Family = { top: this, templates: [], parent: template };
    this.family = family;
    for (let next = family.parent; next; next = family.parent) {
      const { body, file } = next;
      if (family.templates.push(next) > LIMITS.depth) fail("the template extends itself");
      family.parent = undefined;
      this.file = file;
      inFile(file, () =>
        this.run(body, (value, tag) => {
          if (family.parent) return;
          if (file && value instanceof Missing && value !== NO_ELSE) read(value);
          emit(value, tag);
        }),
      );
    }
  }

  protected capture(body: Statement[], keepsKind: boolean): Value {
    return this.inner().collect((interpreter, emit) => interpreter.run(body, emit), keepsKind);
  }

  private collect(work: (interpreter: Interpreter, emit: Emit) => void, keepsKind = true): Value {
    const pieces: Value[] = [];
    work(this, (value) => pieces.push(value));
    const [only = null] = pieces;
    return keepsKind && pieces.length === 1 && only !== NO_ELSE
      ? only
      : formatAll(pieces.map(withoutTuples), printed, "");
  }

  private inner(): Interpreter {
    const inner = new Interpreter(this.rendering, this);
    inner.family = this.family;
    inner.file = this.file;
    return inner;
  }

  private deeper<T>(work: () => T): T {
    const { rendering } = this;
    if (rendering.depth >= LIMITS.depth)
      fail(`macros and templates are nested more than ${LIMITS.depth} levels deep`);
    spend(10);
    rendering.depth++;
    try {
      return work();
    } finally {
      rendering.depth--;
    }
  }

  private run(body: Statement[], emit: Emit): void {
    for (const statement of body) {
      try {
        this.execute(statement, emit);
      } catch (error) {
        throw onLine(statement.line, error);
      }
    }
  }

  private execute(statement: Statement, emit: Emit): unknown {
    spend(1);
    switch (statement.kind) {
      case "text":
        return emit(statement.text);
      case "output":
        return emit(this.trace(statement.value), statement);
      case "if":
        return this.run(
          isTrue(this.evaluate(statement.condition)) ? statement.body : statement.otherwise,
          emit,
        );
      case "for":
        return this.loop(statement, this.trace(statement.items), 0, emit);
      case "set":
        return this.assign(statement.target, this.trace(statement.value));
      case "with": {
        const inner = this.inner();
        for (const [target, value] of statement.names) inner.assign(target, this.trace(value));
        return inner.run(statement.body, emit);
      }
      case "include": {
        const template = this.load(statement, statement.optional);
        return template && this.deeper(() => this.reader(statement).runTemplate(template, emit));
      }
      case "import":
        return this.import(statement);
      case "extends":
        if (this.family?.top !== this || this.family.parent)
          fail("extends stands once, at a template's top level");
        this.family.parent = this.load(statement, false);
        return undefined;
      case "block":
        return this.family?.parent ?? this.block(statement, 0, emit);
    }
  }

  private assign(target: Target, value: Value): this {
    if (typeof target === "string") this.define(target, value);
    else if (Array.isArray(target)) {
      const items = members(value);
      if (items.length !== target.length)
        fail(`cannot unpack ${items.length} values into ${target.length} names`);
      for (const [at, part] of target.entries()) this.assign(part, items[at] ?? null);
    } else {
      const namespace = this.variable(target.namespace);
      if (!(namespace instanceof Namespace))
        fail(
          `${target.namespace} is no namespace, so set cannot give it an attribute`,
          "make it with namespace()",
        );
      namespace.attributes.set(target.attribute, value);
    }
    return this;
  }

  private loop(statement: Of<"for">, items: Value, depth: number, emit: Emit): void {
    const { target, condition, body, otherwise, recursive } = statement;
    const all = members(items);
    const kept = condition
      ? all.filter((item) => isTrue(this.inner().assign(target, item).evaluate(condition)))
      : all;
    if (kept.length === 0) this.inner().run(otherwise, emit);
    const again = ([more = null]: Value[]) =>
      this.deeper(() => this.collect((_, inner) => this.loop(statement, more, depth + 1, inner)));
    const loop = new Loop(kept, depth, recursive ? again : undefined);
    for (const [at, item] of kept.entries()) {
      spend(10);
      loop.at = at;
      this.inner().assign("loop", loop).assign(target, item).run(body, emit);
    }
  }

  protected macro(macro: Macro): Callable {
    const { file } = this;
    return new Callable((args, named) => {
      const inner = this.inner();
      inner.bind(macro, args, named);
      return this.deeper(() => inFile(file, () => inner.collect((_, emit) => inner.run(macro.body, emit))));
    });
  }

  private bind({ name, parameters, takes }: Macro, args: Value[], named: Named): void {
    const rest = new Map(named);
    for (const [at, [parameter, otherwise]] of parameters.entries()) {
      const given = at < args.length ? args[at] : rest.get(parameter);
      if (at >= args.length) rest.delete(parameter);
      if (given !== undefined) this.define(parameter, given);
      else
        this.define(
          parameter,
          otherwise ? this.trace(otherwise) : new Missing(`${name} was given no "${parameter}"`),
        );
    }
    if (takes.includes("caller")) {
      this.define("caller", rest.get("caller") ?? new Missing(`${name} was not called with {% call %}`));
      rest.delete("caller");
    }
    const [unknown] = rest.keys();
    if (takes.includes("kwargs")) this.define("kwargs", rest);
    else if (unknown !== undefined) fail(`${name} has no argument "${unknown}"`);
    if (takes.includes("varargs")) this.define("varargs", tuple(args.slice(parameters.length)));
    else if (args.length > parameters.length) fail(`${name} has too many arguments`);
  }

  private load({ template, dialect }: Reference, optional: boolean): Template | undefined {
    const { scope, file } = this.rendering;
    const names = [this.trace(template)].flat().map(asString);
    if (names.some((name) => name.split("/").includes("..")))
      fail("a template cannot name another through ..");
    const folders = [...scope.folders, ...(file ? [dirname(file)] : [])];
    const searched = [...new Set(folders.flatMap((folder) => [resolve(folder, "templates"), folder]))];
    const candidates = names.flatMap((name) => searched.map((folder) => resolve(folder, `./${name}`)));
    const found = readFirst(candidates, scope, { optional });
    if (found)
      return { file: found.path, body: inFile(found.path, () => parseIncluded(found.text, dialect)) };
    return optional
      ? undefined
      : fail(`there is no template ${names.join(" or ")}`, `it was looked for in ${searched.join(", ")}`);
  }

  /** An interpreter for a template that this one reads. */
  private reader({ withContext }: { withContext: boolean }): Interpreter {
    return new Interpreter(this.rendering, withContext ? this : "nothing");
  }

  private import(statement: Of<"import">): void {
    const template = this.load(statement, false);
    const reader = this.reader(statement);
    if (template) this.deeper(() => reader.runTemplate(template, () => {}));
    const exported = new Map([...(reader.locals ?? [])].filter(([name]) => !name.startsWith("_")));
    if (typeof statement.names === "string") this.define(statement.names, new Namespace(exported));
    else {
      for (const [name, alias] of statement.names) {
        const value = exported.get(name);
        this.define(alias, value === undefined ? new Missing(`${template?.file} has no "${name}"`) : value);
      }
    }
  }

  /** Runs the version of the block that is `level` steps up from the child's. */
  private block(statement: Of<"block">, level: number, emit: Emit): void {
    const { top = this, templates = [] } = this.family ?? {};
    const versions = templates.flatMap(({ body, file }) =>
      blocksIn(body).flatMap((block) => (block.name === statement.name ? { block, file } : [])),
    );
    const { block, file } = versions[level] ?? fail(`the block ${statement.name} has no parent`);
    const inner = (statement.scoped ? this : top).inner();
    inner.define(
      "super",
      new Callable(() => this.collect((_, own) => this.block(statement, level + 1, own))),
    );
    this.deeper(() => inFile(file, () => inner.run(block.body, emit)));
  }
}
