/** Where something stands in a file that a person wrote. Lines and columns count from 1. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
  /** How many characters to underline. */
  length?: number;
  /** The text of that line. Leave it out where it may hold a secret. */
  excerpt?: string;
}

/** An error or warning as data; `views/problems.ts` draws it. */
export interface Problem {
  message: string;
  place?: Place;
  /** What to do about it. */
  hint?: string;
  /** What the hint asks for, so that a caller with no flags can say how it takes that. */
  lacks?: "variable" | "vault-password";
  warning?: boolean;
}

export const Exit = { done: 0, failed: 1, badInput: 2, needsPerson: 3, held: 4, interrupted: 130 } as const;
export type ExitCode = (typeof Exit)[keyof typeof Exit];

const GRAVEST_FIRST = [Exit.interrupted, Exit.needsPerson, Exit.failed, Exit.badInput, Exit.held];

/** The code of a command whose runs ended in these ways. */
export const gravest = (codes: ExitCode[]) => GRAVEST_FIRST.find((code) => codes.includes(code)) ?? Exit.done;

/** Ends the command with its problems shown, and no stack trace. */
export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(
    problems: Problem | Problem[],
    readonly exitCode: ExitCode = Exit.badInput,
  ) {
    const all = [problems].flat();
    super(all.map((problem) => problem.message).join("\n"));
    this.problems = all;
  }
}

/** The operator ended a question without an answer. */
export const stoppedAtPrompt = () => new Refusal({ message: "stopped at a prompt" }, Exit.interrupted);

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-like code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
