import * as z from "zod";
import { displaySchema } from "../base/display.ts";
import { Exit } from "../base/errors/problem.ts";
import type { Json } from "../base/values/value.ts";
import { changeSchema } from "../changes/change.ts";
import type { NewEvent, Route, Times } from "./events.ts";

// What a stored event must look like. A field that a later release added is dropped.

const [text, number, flag] = [z.string(), z.number(), z.boolean()];
const texts = z.array(text);
/** Whatever `JSON.parse` gave is JSON, so it is not walked again. */
export const json = z.custom<Json>((value) => value !== undefined);

export const endingSchema = z.enum([
  "done",
  "nothing-to-fix",
  "failed",
  "needs-person",
  "held",
  "interrupted",
  "rolled-back",
]);
export const exitCodeSchema = z.literal(Object.values(Exit));

export const routeSchema: z.ZodType<Route> = z.object({
  name: text,
  address: text,
  local: flag,
  port: number.optional(),
  user: text.optional(),
  privateKey: text.optional(),
  sshArgs: text.optional(),
  connectSeconds: number.optional(),
  become: text.optional(),
  from: text.optional(),
});

export const originShape = { operator: text.optional(), machine: text.optional(), reason: text.optional() };

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape, logicalAt: text.optional(), at: text });

export const EVENT_SCHEMAS: { [Event in NewEvent as Event["type"]]: z.ZodType<Event & Times> } = {
  "run-started": event("run-started", {
    format: number,
    run: text,
    playbook: text,
    file: text,
    title: text.optional(),
    inventory: texts,
    limit: text.optional(),
    siteFlags: text.optional(),
    inputs: z.record(text, json),
    secrets: texts,
    secretHashes: z
      .record(
        text,
        z.object({ salt: text, hash: text, type: z.enum(["int", "bool", "string", "duration", "list"]) }),
      )
      .optional(),
    schedule: text.optional(),
    ...originShape,
  }),
  "command-started": event("command-started", {
    command: z.enum(["apply", "resume", "rollback", "expire"]),
    user: text,
    ...originShape,
    machine: text,
    dryRun: flag,
  }),
  "play-started": event("play-started", {
    play: text,
    name: text,
    phase: z.enum(["detect", "fix"]),
    hosts: texts,
    matched: texts.optional(),
    serial: number.optional(),
    temporary: number.optional(),
  }),
  "task-started": event("task-started", {
    play: text,
    step: text,
    name: text,
    module: text,
    handler: flag,
    hosts: texts,
  }),
  waiting: event("waiting", {
    step: text,
    host: text,
    reason: text,
    attempt: number.optional(),
    attempts: number.optional(),
    display: displaySchema.optional(),
  }),
  answered: event("answered", {
    question: z.enum(["confirm", "failure", "doubt"]),
    about: text,
    hosts: texts,
    answer: text,
  }),
  intent: event("intent", {
    play: text,
    step: text,
    turn: text,
    task: text,
    host: text,
    route: routeSchema,
    boot: text,
    uid: number.optional(),
    changes: z.array(z.object({ id: number, change: changeSchema })),
    result: json.optional(),
    storedAs: text.optional(),
    sources: z.record(text, text).optional(),
    shared: flag.optional(),
    seconds: number.optional(),
  }),
  applied: event("applied", {
    id: number,
    outcome: z.enum(["done", "failed", "not-done", "in-doubt"]),
    assumed: flag.optional(),
    change: changeSchema.optional(),
  }),
  "task-finished": event("task-finished", {
    play: text,
    step: text,
    host: text,
    status: z.enum(["ok", "changed", "skipped", "failed", "unreachable", "unknown"]),
    delegates: texts.optional(),
    ignored: flag.optional(),
    bug: flag.optional(),
    message: text.optional(),
    advice: text.optional(),
    // Format 1 may hold null for a code that was lost.
    output: z
      .object({ code: number.optional().catch(undefined), stdout: text.optional(), stderr: text.optional() })
      .optional(),
    displays: z.array(displaySchema).optional(),
    findings: texts.optional(),
    unchecked: texts.optional(),
    planned: z.array(changeSchema).optional(),
    notify: texts.optional(),
    facts: json.optional(),
    vars: json.optional(),
    result: json.optional(),
    withheld: flag.optional(),
    storedAs: text.optional(),
    sources: z.record(text, text).optional(),
    failedItems: z.array(number).optional(),
    without: texts.optional(),
  }),
  "loop-started": event("loop-started", {
    step: text,
    host: text,
    items: json.optional(),
    storedAs: text.optional(),
  }),
  decided: event("decided", {
    play: text,
    step: text,
    host: text,
    rounds: z.array(z.object({ round: number, target: text.optional() })),
  }),
  "environment-read": event("environment-read", {
    name: text,
    secretHash: z.object({ salt: text, hash: text }).optional(),
  }),
  drawn: event("drawn", {
    step: text,
    host: text,
    draw: text,
    value: text.optional(),
    storedAs: text.optional(),
  }),
  "values-stored": event("values-stored", { route: routeSchema, file: text, key: text, ids: texts }),
  gathered: event("gathered", { host: text, group: text.optional(), facts: json }),
  "host-left": event("host-left", {
    play: text,
    host: text,
    reason: z.enum(["failed", "unreachable", "in-doubt"]),
    task: text,
    stays: flag.optional(),
  }),
  retried: event("retried", { host: text, steps: texts, cleanUp: texts }),
  "play-finished": event("play-finished", { play: text }),
  "rollback-started": event("rollback-started", {
    cause: z.enum(["failure", "request", "expiry"]),
    plays: texts,
    hosts: texts,
    changes: z.array(number),
    kept: z.record(text, texts).optional(),
  }),
  "undo-intent": event("undo-intent", { id: number, attempt: number, boot: text, uptime: number.optional() }),
  "reload-due": event("reload-due", { id: number }),
  undone: event("undone", {
    id: number,
    outcome: z.enum([
      "restored",
      "unchanged",
      "irreversible",
      "conflict",
      "failed",
      "in-doubt",
      "unreachable",
      "postponed",
    ]),
    message: text.optional(),
    diff: text.optional(),
    saved: text.optional(),
    onlyLosses: z.boolean().optional(),
    settledBy: text.optional(),
    reversed: z.boolean().optional(),
  }),
  kept: event("kept", { user: text, ...originShape }),
  notice: event("notice", { text, hosts: texts.optional() }),
  summary: event("summary", {
    run: text,
    ending: endingSchema,
    exitCode: exitCodeSchema,
    reason: text.optional(),
    onlyUnchecked: z.literal(true).optional(),
    hosts: z.object({ ok: texts, changed: texts, failed: texts, unreachable: texts }),
    findings: number,
    skipped: z.array(z.object({ task: text, hosts: texts })).optional(),
    next: z.array(z.object({ command: text, purpose: text })),
  }),
};
