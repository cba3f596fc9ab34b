import { createHmac, randomBytes } from "node:crypto";
import { fail } from "./error.ts";
import type { Scope, Varying } from "./scope.ts";

// Evaluation is synchronous, so a filter can find its scope here and need not be handed it.

/** One keyword's evaluation, with the variables that it expands. */
interface Evaluation {
  scope: Scope;
  isCondition: boolean;
  varying?: Map<Varying["kind"], string>;
  draws: number;
}

let outermost: Evaluation | undefined;
let innermost: { scope: Scope; source: string } | undefined;

export function evaluating<T>(scope: Scope, source: string, work: () => T, isCondition = false): T {
  const [outer, inner] = [outermost, innermost];
  outermost ??= { scope, isCondition, draws: 0 };
  innermost = { scope, source };
  try {
    return work();
  } finally {
    outermost = outer;
    innermost = inner;
  }
}

/** Makes one evaluation of several, so that two equal templates in them draw different random values. */
export function evaluateTogether<T>(scope: Scope, work: () => T): T {
  return evaluating(scope, "", work);
}

const outside = () => fail("this can be used only in a template");

export function currentScope(): Scope {
  return innermost?.scope ?? outside();
}

/** An evaluation asks once for each kind, and the scope may answer with what an earlier process had. */
function varying(kind: Varying["kind"], make: () => string): string {
  const evaluation = outermost ?? outside();
  const { scope, isCondition } = evaluation;
  evaluation.varying ??= new Map();
  const value =
    evaluation.varying.get(kind) ??
    scope.vary?.({ kind, source: innermost?.source ?? "", isCondition, make }) ??
    make();
  evaluation.varying.set(kind, value);
  return value;
}

/** Milliseconds since 1970. */
export function currentTime(): number {
  return Number(varying("clock", () => String(Date.now())));
}

/** The next 256 bits of a sequence that cannot be guessed without its seed. */
export function drawBits(kind: "random" | "password"): bigint {
  const seed = varying(kind, () => randomBytes(24).toString("base64"));
  const count = (outermost ?? outside()).draws++;
  return BigInt(`0x${createHmac("sha256", seed).update(String(count)).digest("hex")}`);
}
