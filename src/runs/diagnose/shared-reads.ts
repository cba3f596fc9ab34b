import type { Clock } from "../../base/clock.ts";
import { Stopped } from "../../engine/operation.ts";
import type { HostReader } from "../../host/reader.ts";
import type { HostUser } from "../../host/user.ts";

/** An answer is handed on for this long after it came. */
const FRESH_MS = 5000;

interface Read {
  /** Its place among all the reads of the diagnosis, in the order in which they began. */
  number: number;
  by: CheckReads;
  answer: Promise<unknown>;
}

/** The reads that a diagnosis has under way or has just made, by host, user, environment and request. */
export class SharedReads {
  /** How many have begun. */
  count = 0;
  private readonly reads = new Map<string, Read[]>();
  /** In the order in which their answers came. */
  private readonly answered = new Set<{ key: string; read: Read; at: number }>();

  constructor(private readonly clock: Clock) {}

  /** The oldest that began after the read of this number. */
  find(key: string, after: number): Read | undefined {
    this.dropOld();
    return this.reads.get(key)?.find(({ number, by }) => number > after && !by.hasEnded);
  }

  add(key: string, by: CheckReads, answer: Promise<unknown>): Read {
    const read = { number: ++this.count, by, answer };
    this.reads.set(key, [...(this.reads.get(key) ?? []), read]);
    const note = () => this.answered.add({ key, read, at: this.clock.now().getTime() });
    answer.then(note, note);
    return read;
  }

  private dropOld(): void {
    const now = this.clock.now().getTime();
    for (const entry of this.answered) {
      // The clock may have been set back.
      if (Math.abs(now - entry.at) < FRESH_MS) return;
      this.answered.delete(entry);
      const rest = this.reads.get(entry.key)?.filter((read) => read !== entry.read) ?? [];
      if (rest.length > 0) this.reads.set(entry.key, rest);
      else this.reads.delete(entry.key);
    }
  }
}

/**
 * One check's use of the shared reads. It takes another's answer, or its failure, only if that read began after
 * the check last waited, and after it last had an answer to the same request. So a second look is always a new one.
 */
export class CheckReads {
  /** It was cut short, so its commands may have been killed, and what they printed is no answer. */
  hasEnded = false;
  private lastWait = 0;
  private readonly lastAnswers = new Map<string, number>();
  private readonly onEnd = new Set<(error: Error) => void>();

  constructor(private readonly shared: SharedReads) {}

  /** From now on, only reads that have yet to begin will do. */
  noteWait(): void {
    this.lastWait = this.shared.count;
  }

  end(): void {
    this.hasEnded = true;
    for (const reject of this.onEnd) reject(new Stopped());
  }

  /** Reads as `user` does, and shares what is read through its `shared`. `onShare` is told of each such read. */
  readerOf(user: HostUser, onShare: () => void): HostReader {
    // A request of the check's own may be a wait on the host.
    const alone = <T>(answer: Promise<T>) => answer.finally(() => this.noteWait());
    const share = <T>(request: unknown[], read: () => Promise<T>) => {
      onShare();
      const { become, environment = [], seconds } = user.options;
      return this.read(JSON.stringify([user.host.target, become, [...environment], seconds, request]), read);
    };
    const own: HostReader = {
      identity: () => user.identity(),
      store: () => user.store(),
      planned: () => user.planned(),
      run: (invocation) => alone(user.run(invocation)),
      path: (path, options) => alone(user.path(path, options)),
      lookInto: (path, code, store) => alone(user.lookInto(path, code, store)),
    };
    const shared: HostReader = {
      ...own,
      identity: () => share(["identity"], () => user.identity()),
      run: (invocation) => share(["run", invocation], () => user.run(invocation)),
      path: (path, options) => share(["path", path, options], () => user.path(path, options)),
    };
    return { ...own, shared };
  }

  private async read<T>(key: string, read: () => Promise<T>): Promise<T> {
    const after = Math.max(this.lastWait, this.lastAnswers.get(key) ?? 0);
    try {
      for (;;) {
        if (this.hasEnded) throw new Stopped();
        const other = this.shared.find(key, after);
        if (!other) {
          const answer = read();
          this.shared.add(key, this, answer);
          return await answer;
        }
        await this.waitFor(other);
        // The key holds the kind of request, so the answer is of the same type.
        if (!other.by.hasEnded) return await (other.answer as Promise<T>);
      }
    } finally {
      this.lastAnswers.set(key, this.shared.count);
    }
  }

  private waitFor({ answer }: Read): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = () => {
        this.onEnd.delete(reject);
        resolve();
      };
      this.onEnd.add(reject);
      answer.then(settle, settle);
    });
  }
}
