/** What came of a single command, outside any run, on one host. */
export interface Answer {
  /** `in-doubt`: it was sent, and nothing tells how it ended. */
  status: "ok" | "failed" | "in-doubt" | "unreachable" | "not-started";
  code?: number;
  stdout?: string;
  stderr?: string;
  message?: string;
  advice?: string;
}

/** Who is told the answers. */
export interface Audience {
  take(host: string, answer: Answer): void;
  /** If present, it gets the output as it comes, and the answers hold none. */
  hear?(host: string, stream: "stdout" | "stderr", lines: string[]): void;
}
