import * as z from "zod";
import { compareText } from "../../base/order.ts";
import { logicalTime, type RunState } from "../state.ts";

export const spanSchema = z.object({
  /** When it made its first change or, without any, when it started. */
  began: z.string(),
  /** When it last recorded anything. */
  latest: z.string(),
});

/** A run's place among the others, in logical time. */
export type Span = z.infer<typeof spanSchema>;

export type RunSpan = Span & { run: string };

export function spanOf({ started, changes, logicalAt, latest }: RunState): Span {
  const [first] = changes.values();
  return { began: first ? logicalTime(first.intent) : (logicalAt ?? started?.at ?? ""), latest };
}

/** For a run whose journal cannot be read. */
export function spanOfId(run: string): Span {
  const began = run.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, "$1-$2-$3T$4:$5:$6.999Z");
  return { began, latest: began };
}

export const newestFirst = (a: RunSpan, b: RunSpan) =>
  compareText(b.began, a.began) || compareText(b.run, a.run);
