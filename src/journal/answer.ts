/** One host's result of a command that `exec` ran. */
export interface Answer {
  /** `in-doubt`: it was sent, and nothing tells how it ended. */
  status: "ok" | "failed" | "in-doubt" | "unreachable" | "not-started";
  code?: number;
  stdout?: string;
  stderr?: string;
  message?: string;
  advice?: string;
}

/** Receives each host's answer to `exec`. */
export interface AnswerListener {
  onAnswer(host: string, answer: Answer): void;
  /** A run holds the host. `message` says whose it is. */
  onHeld(host: string, message: string): void;
  /** If present, it gets the output as it comes, and the answers hold none. */
  onOutput?(host: string, stream: "stdout" | "stderr", lines: string[]): void;
}
