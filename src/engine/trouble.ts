import { messageOf, Refusal } from "../base/problem.ts";
import { TaskFailure } from "../base/task-failure.ts";
import { Unread } from "../base/value.ts";
import { Held } from "../host/lock.ts";
import { TemplateError } from "../template/index.ts";
import { BecomeRefused, Unreachable } from "../transport/transport.ts";
import { InDoubt } from "./doubt.ts";
import { type Run, Stopped } from "./run.ts";
import { FactsNeeded } from "./variables.ts";

/** What an error means for the host that it happened on. */
export interface Trouble {
  kind: "failed" | "unreachable" | "in-doubt" | "unknown";
  message: string;
  advice?: string;
}

/** Throws again what is not the host's trouble, but the engine's to handle. */
export function troubleOf(run: Run, error: unknown): Trouble {
  if (error instanceof Stopped || error instanceof FactsNeeded) throw error;
  const message = messageOf(error);
  if (error instanceof Refusal && error.exitCode === 130) {
    run.stop();
    throw new Stopped();
  }
  if (error instanceof Unreachable) return { kind: "unreachable", message, advice: error.advice };
  if (error instanceof Held)
    return { kind: "unreachable", message, advice: "resume once that run has ended" };
  if (error instanceof InDoubt) return { kind: "in-doubt", message, advice: error.advice };
  if (error instanceof Unread)
    return { kind: error.value.reason === "unknown" ? "unknown" : "failed", message };
  if (error instanceof TemplateError) return { kind: "failed", message, advice: error.hint };
  if (error instanceof Refusal) {
    const [first] = error.problems;
    const place = first?.place
      ? `${first.place.file}${first.place.line ? `:${first.place.line}` : ""}: `
      : "";
    return { kind: "failed", message: place + message, advice: first?.hint };
  }
  if (error instanceof TaskFailure || error instanceof BecomeRefused) return { kind: "failed", message };
  // A fault of our own fails the task too, so that the play is still rolled back.
  return {
    kind: "failed",
    message: process.env.RUNBOOK_TRACE && error instanceof Error ? String(error.stack) : message,
  };
}
