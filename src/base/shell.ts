import { TaskFailure } from "./errors/task-failure.ts";

declare const code: unique symbol;

/** POSIX shell code. Only `sh` and `shellCode` make one, so a value cannot reach a shell unquoted. */
export interface Command {
  readonly text: string;
  readonly [code]: true;
}

type Interpolation = string | number | Command | readonly Interpolation[];

/** One shell word that means exactly `text`. */
export function quote(text: string): string {
  if (text.includes("\0")) throw new TaskFailure("a shell word cannot hold a NUL byte");
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Marks text as code: a script of ours, or a line that a playbook's author wrote. */
export function shellCode(text: string): Command {
  return { text } as Command;
}

function toShell(value: Interpolation): string {
  if (typeof value !== "object") return quote(String(value));
  return "text" in value ? value.text : value.map(toShell).join(" ");
}

/** Quotes what it interpolates. A list gives one word for each item, and a `Command` stays code. */
export function sh(parts: TemplateStringsArray, ...values: Interpolation[]): Command {
  return shellCode(String.raw({ raw: parts }, ...values.map(toShell)));
}

/** Runs each command if the one before it has worked. */
export const allOf = ([first = sh`:`, ...rest]: Command[]): Command =>
  rest.reduce((all, command) => sh`${all} && ${command}`, first);
