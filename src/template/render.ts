import { Encrypted } from "../base/values/encrypted.ts";
import type { Dict, Value } from "../base/values/value.ts";
import { decryptValue, isLocked } from "../base/vault/contents.ts";
import { checkLength, spend, withinBudget } from "./budget.ts";
import { fail, Missing, missingOrThrow, onLine } from "./error.ts";
import { evaluateTogether, evaluating } from "./evaluation.ts";
import { LazyDict } from "./lazy-dict.ts";
import { lookUp } from "./lookups/lookups.ts";
import { templateFiles } from "./lookups/template.ts";
import { Instance } from "./python/instance.ts";
import { asList, isTrue, read } from "./python/kinds.ts";
import { strip } from "./python/text.ts";
import { isVariable, NO_ELSE, OMIT, printed } from "./run/evaluator.ts";
import { Interpreter } from "./run/interpreter.ts";
import type { Scope } from "./scope.ts";
import { type Guard, shellGuard } from "./shell-guard.ts";
import { isTemplate, parseExpression, parseFile, parseInline } from "./syntax/template.ts";
import type { Expression, Output, Statement } from "./syntax/tree.ts";
import { textsIn } from "./texts.ts";

type Piece = [value: Value, tag?: Output];

/** A copy of a list or dict with `change` applied to each item, and without those that become `omit`. */
function mapItems(value: Value, change: (item: Value) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => change(item)).filter((item) => item !== OMIT);
  if (!(value instanceof Map) || value instanceof LazyDict) return value;
  const dict: Dict = new Map();
  for (const [key, item] of value) {
    const changed = change(item);
    if (changed !== OMIT) dict.set(key, changed);
  }
  return dict;
}

/** Makes a value fit to leave a template: tuples become lists, and nothing undefined stays inside. */
function finalize(value: Value): Value {
  spend(1);
  if (value === OMIT) return value;
  if (value instanceof Missing) return value === NO_ELSE ? "" : read(value);
  if (value instanceof Instance) return value.text();
  if (typeof value === "string" && value.includes(OMIT))
    fail("omit cannot be part of a text", "use default('') there");
  return mapItems(value, finalize);
}

/** A variable, or a part of one, needs no `finalize`, and may be too large to copy. */
function result(value: Value, node: Expression | undefined): Value {
  const isContainer = Array.isArray(value) || value instanceof Map;
  return isContainer && node && isVariable(node) ? value : finalize(value);
}

function piecesOf(source: string, body: Statement[], scope: Scope, file?: string): Piece[] {
  const pieces: Piece[] = [];
  evaluating(scope, source, () =>
    Interpreter.of(source, scope, file).runTemplate({ body }, (value, tag) => pieces.push([value, tag])),
  );
  return pieces;
}

const finalNewlines = (text: string) => text.length - strip(text, "\n", "end").length;

function textOf(pieces: Piece[], source: string, guard?: Guard): string {
  let text = "";
  for (const [value, tag] of pieces) {
    try {
      const part = printed(tag ? finalize(value) : value);
      if (tag) guard?.(part, tag, text);
      text += part;
    } catch (error) {
      throw onLine(tag?.line, error);
    }
    checkLength(text.length);
  }
  return source.endsWith("\n")
    ? text + "\n".repeat(Math.max(0, finalNewlines(source) - finalNewlines(text)))
    : text;
}

function resultOf(source: string, body: Statement[], pieces: Piece[]): Value {
  const [value, tag] = pieces[0] ?? [];
  if (pieces.length !== 1 || value === undefined) return textOf(pieces, source);
  if (value === OMIT) return OMIT;
  if (typeof value === "string") return textOf(pieces, source);
  return result(value, body.length === 1 && body[0] === tag ? tag?.value : undefined);
}

/** A string of a playbook. If all that it prints is one `{{ }}`, the value keeps its kind. */
export function render(source: string, scope: Scope): Value {
  if (!isTemplate(source)) return source;
  return withinBudget(() => {
    const body = parseInline(source);
    return resultOf(source, body, piecesOf(source, body, scope));
  });
}

/** A template file. */
export function renderText(source: string, scope: Scope, file?: string): string {
  return withinBudget(() => textOf(piecesOf(source, parseFile(source), scope, file), source));
}

// The lookup cannot import this file, since the parser imports the lookups.
templateFiles.render = (source, scope, file) =>
  withinBudget(() => {
    const body = parseFile(source);
    return resultOf(source, body, piecesOf(source, body, scope, file));
  });

/**
 * A line for a shell. A value that could become code must end in `| quote` or `| safe`. Quotes protect it only
 * if the line is for a POSIX shell.
 */
export function renderShell(source: string, scope: Scope, isPosix = true): string {
  if (!isTemplate(source)) return source;
  return withinBudget(() =>
    textOf(piecesOf(source, parseInline(source), scope), source, shellGuard(isPosix)),
  );
}

/** Renders every string in a value, and drops the entries that come out as `omit`. */
export function renderDeep(value: Value, scope: Scope): Value {
  if (typeof value === "string") return render(value, scope);
  if (value instanceof Encrypted) return renderEncrypted(value, scope, renderDeep);
  return evaluateTogether(scope, () => mapItems(value, (item) => renderDeep(item, scope)));
}

/** As in Ansible, a file's variables may hold templates, and a `!vault` text is final. */
function renderEncrypted(value: Encrypted, scope: Scope, renderPlain: typeof renderDeep): Value {
  const plain = decryptValue(value);
  scope.conceal?.(plain);
  return value.form === "text" ? plain : renderPlain(plain, scope);
}

const constants = new WeakMap<Dict | Value[], boolean>();

/** Whether rendering would only copy the value. A large table is read by every host, so the answer is kept. */
function isConstant(value: Value): boolean {
  if (typeof value === "string") return !isTemplate(value) && value !== OMIT;
  if (value instanceof Encrypted || value instanceof LazyDict) return false;
  if (!Array.isArray(value) && !(value instanceof Map)) return true;
  const answer = constants.get(value) ?? [...value.values()].every(isConstant);
  constants.set(value, answer);
  return answer;
}

/** As `renderDeep` for a variable, where a part that no password opens is an error only once it is read. */
export function renderVariable(value: Value, scope: Scope): Value {
  if (typeof value === "string") return render(value, scope);
  if (isConstant(value)) return value;
  if (!(value instanceof Encrypted))
    return evaluateTogether(scope, () => mapItems(value, (item) => renderPart(item, scope)));
  return renderEncrypted(value, scope, renderVariable);
}

function renderPart(value: Value, scope: Scope): Value {
  return value instanceof Encrypted && isLocked(value) ? value : renderVariable(value, scope);
}

function trace(source: string, node: Expression, scope: Scope, isCondition = false): Value {
  return evaluating(scope, source, () => Interpreter.of(source, scope).trace(node), isCondition);
}

export function evaluate(expression: string, scope: Scope): Value {
  return withinBudget(() => {
    const node = parseExpression(expression);
    return result(trace(expression, node, scope), node);
  });
}

/** A condition, as after `when`, `until` and `that`. */
export function holds(expression: string, scope: Scope): boolean {
  return withinBudget(() => {
    const value = trace(expression, parseExpression(expression), scope, true);
    // `-e force=false` makes text, and Python calls any text true.
    if (typeof value === "string" && /^(?:false|no|off)$/i.test(value)) {
      fail(`the condition ${expression} gave the text "${value}", which would count as true`, "add | bool");
    }
    return isTrue(value);
  });
}

/** Renders the terms of `first_found`, and drops those that are undefined. */
function renderDefined(value: Value, scope: Scope): Value {
  if (typeof value !== "string") return mapItems(value, (item) => renderDefined(item, scope));
  try {
    return render(value, scope);
  } catch (error) {
    missingOrThrow(error);
    return OMIT;
  }
}

/** The items of a `with_NAME` loop. `folder` is where the task looks for its files. */
export function loopItems(name: string, written: Value, scope: Scope, folder: string): Value[] {
  const work = () => {
    const isLenient = name === "first_found" && typeof written !== "string";
    const value = isLenient ? renderDefined(written, scope) : renderDeep(written, scope);
    const terms = Array.isArray(value) ? value : [value];
    const items = asList(finalize(lookUp(name, terms, new Map(), scope, folder)));
    scope.printed?.(
      () => textsIn(items),
      () => textsIn(terms),
    );
    return items;
  };
  return withinBudget(() => evaluating(scope, `with_${name}`, work));
}
