import { localShortage } from "../base/errors/local-shortage.ts";
import { Exit, messageOf, Refusal } from "../base/errors/problem.ts";
import { NoPreview, TaskFailure } from "../base/errors/task-failure.ts";
import { Encrypted } from "../base/values/encrypted.ts";
import { Unread } from "../base/values/value.ts";
import { HOW_TO_GIVE, keyring, Locked } from "../base/vault/keyring.ts";
import { Held } from "../host/lock.ts";
import { Fenced } from "../host/receipt.ts";
import { Hung } from "../host/request.ts";
import { Shortage } from "../host/shortage.ts";
import { TemplateError } from "../template/index.ts";
import { BecomeRefused, Unreachable } from "../transport/transport.ts";
import { type Operation, Stopped } from "./operation.ts";
import { CannotResume } from "./resume/lost.ts";
import { FactsNeeded } from "./variables/host-facts.ts";

/** What an error means for the host that it happened on. `unknown`: only a real run could tell. */
export interface HostError {
  kind: "failed" | "unreachable" | "in-doubt" | "unknown";
  message: string;
  hint?: string;
  /** A bug in `runbook`. It fails the task, and no keyword ignores or rescues it. */
  bug?: true;
}

/** A command started, and left no record of its end. Only a person can say whether it did its work. */
export class InDoubt extends Error {
  readonly hint = "look at the host, then say what you found with --assume done or --assume not-done";

  constructor() {
    super("in doubt: the command started, but its end was not recorded, so it is not run again unasked");
  }
}

/** Undefined for an error that `runbook` does not throw on purpose. */
function expected(error: unknown): HostError | undefined {
  const message = messageOf(error);
  if (error instanceof Unreachable) return { kind: "unreachable", message, hint: error.hint };
  if (error instanceof Held) return { kind: "unreachable", message, hint: "resume once that run has ended" };
  if (error instanceof InDoubt) return { kind: "in-doubt", message, hint: error.hint };
  if (error instanceof NoPreview) return { kind: "unknown", message };
  if (error instanceof Unread)
    return { kind: error.value.reason === "unknown" ? "unknown" : "failed", message };
  if (error instanceof TemplateError || error instanceof Hung || error instanceof Shortage)
    return { kind: "failed", message, hint: error.hint };
  if (error instanceof TaskFailure || error instanceof BecomeRefused) return { kind: "failed", message };
  const shortage = localShortage(error);
  if (shortage) return { kind: "failed", ...shortage };
  if (!(error instanceof Refusal)) return undefined;
  const [{ place, hint } = {}] = error.problems;
  const where = place ? `${place.file}${place.line ? `:${place.line}` : ""}: ` : "";
  return { kind: "failed", message: where + message, hint };
}

/** Throws again what is the engine's own to handle. Ctrl-C at a password prompt stops the `operation`. */
export function hostErrorOf(error: unknown, operation?: Operation): HostError {
  if (error instanceof Stopped || error instanceof FactsNeeded) throw error;
  if (operation && error instanceof CannotResume) {
    operation.stop("failed", error.reason, { final: error.final });
    throw new Stopped();
  }
  const isLocked = error instanceof Locked || (error instanceof Unread && error.value instanceof Encrypted);
  if (operation && isLocked && keyring().isResuming) {
    const advice = error instanceof Locked ? ` To go on, ${HOW_TO_GIVE}.` : "";
    operation.stop("failed", `Stopped: ${messageOf(error)}.${advice}`);
    throw new Stopped();
  }
  if (operation && error instanceof Fenced) {
    operation.stopAsTakenOver(error.message);
    throw new Stopped();
  }
  if (operation && error instanceof Refusal && error.exitCode === Exit.interrupted) {
    operation.stop();
    throw new Stopped();
  }
  return (
    expected(error) ?? {
      kind: "failed",
      message: process.env.RUNBOOK_TRACE && error instanceof Error ? String(error.stack) : messageOf(error),
      hint: "this is a fault in runbook; RUNBOOK_TRACE=1 shows where",
      bug: true,
    }
  );
}

/** For what is read ahead of time. If it has no value yet, the task that needs it says why. */
export function ifKnown<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FactsNeeded || expected(error)) return undefined;
    throw error;
  }
}
