import { getOrCreate } from "../../base/get-or-create.ts";
import { printable } from "../../base/text/printable.ts";
import type { Credentials } from "../transport.ts";

/** How long a question about host keys waits for hosts that have not answered yet. */
const BATCH_MS = 3000;

interface TrustBatch {
  lines: string[];
  answer: Promise<boolean>;
  timer: NodeJS.Timeout;
  ask(): void;
  hosts: number;
}

/** Puts the questions of many connections to one person: one at a time, and each only once. */
export class Questions {
  readonly #secrets = new Map<string, Promise<string>>();
  readonly #trusted = new Map<string, Promise<boolean>>();
  #queue: Promise<unknown> = Promise.resolve();
  #unanswered = 0;
  #connecting = 0;
  #batch: TrustBatch | undefined;

  constructor(private readonly credentials: Credentials) {}

  /** Whether a question is waiting for its answer. Login time limits are paused meanwhile. */
  get open(): boolean {
    return this.#unanswered > 0;
  }

  /** Asks for a secret that must not be reused, such as a one-time code. */
  freshSecret(question: string): Promise<string> {
    return this.#enqueue(() => this.credentials.secret(printable(question)));
  }

  secret(question: string): Promise<string> {
    return getOrCreate(this.#secrets, question, () => this.freshSecret(question));
  }

  /** Drops an answer that proved wrong, so that the question is put again. */
  forget(question: string): void {
    this.#secrets.delete(question);
  }

  /** Marks a connection as under way: a question about host keys waits for it. */
  async whileConnecting<T>(connect: () => Promise<T>): Promise<T> {
    this.#connecting++;
    try {
      return await connect();
    } finally {
      this.#connecting--;
      this.#askIfComplete();
    }
  }

  /** A jump host's key is asked about `atOnce`, since the hosts behind it cannot answer before. */
  trust(name: string, keyType: string, fingerprint: string, atOnce: boolean): Promise<boolean> {
    const line = printable(`${name}  ${keyType}  ${fingerprint}`);
    const trusted = getOrCreate(this.#trusted, line, () => {
      this.#batch ??= this.#newBatch();
      this.#batch.lines.push(line);
      return this.#batch.answer;
    });
    if (this.#batch?.answer === trusted) {
      this.#batch.hosts += atOnce ? Infinity : 1;
      this.#batch.timer.refresh();
      this.#askIfComplete();
    }
    return trusted;
  }

  #newBatch(): TrustBatch {
    const lines: string[] = [];
    let complete = () => {};
    const answer = new Promise<void>((resolve) => {
      complete = resolve;
    }).then(() => this.#enqueue(() => this.credentials.trust(lines.sort())));
    const ask = () => {
      clearTimeout(timer);
      this.#batch = undefined;
      complete();
    };
    const timer = setTimeout(ask, BATCH_MS);
    return { lines, answer, timer, ask, hosts: 0 };
  }

  #askIfComplete(): void {
    if (this.#batch && this.#batch.hosts >= this.#connecting) this.#batch.ask();
  }

  /** Asks one question at a time. If the operator cancels one, those queued behind it fail too. */
  #enqueue<T>(ask: () => Promise<T>): Promise<T> {
    this.#unanswered++;
    const answer = this.#queue.then(ask).finally(() => this.#unanswered--);
    this.#queue = answer;
    return answer;
  }
}

export const passphraseQuestion = (file: string): string => `Passphrase for ${file}`;
