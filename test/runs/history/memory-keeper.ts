import { setImmediate as nextTurn } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { TaskFailure } from "../../../src/base/errors/task-failure.ts";

/** A stand-in for a keeper. `keepers.lab.test.ts` has real ones. */
export class MemoryKeeper {
  /** By id: `{ head, journal, copies }`. */
  readonly runs = new Map();
  readonly pruned = new Map();
  /** How many of those a listing has. */
  mostListed = 5000;
  /** The runs whose heads it cannot read. */
  readonly unreadable = new Set();
  /** Why it does not answer, if it does not. */
  fault?: string;
  /** The login is not root's, and root has a history there. */
  hidesRoots = false;
  /** It forgets the last addition to each run, as soon as another machine asks. */
  lags = false;
  /** Told as each request is sent, and again as it is answered. */
  onRequest?: () => void;
  private readonly earlier = new Map();

  /** `isCutOff` says whether that machine can reach it. */
  asSeenBy(isCutOff) {
    const request =
      (work) =>
      async (...given) => {
        const pass = async () => {
          this.onRequest?.();
          await nextTurn();
          if (this.fault || isCutOff()) throw new Error(this.fault ?? "it is out of reach");
        };
        await pass();
        const answer = work(...given);
        await pass();
        return answer;
      };
    for (const [run, earlier] of this.lags ? this.earlier : []) if (earlier) this.runs.set(run, earlier);
    return {
      list: request(() => ({
        heads: new Map([...this.runs].map(([run, { head }]) => [run, { ...head }])),
        unreadable: new Set(this.unreadable),
        pruned: new Map([...this.pruned].slice(-this.mostListed)),
        olderPrunedUpTo:
          this.pruned.size > this.mostListed ? [...this.pruned.keys()].sort().at(-1) : undefined,
        isRoots: !this.hidesRoots,
        rootMayHaveMore: this.hidesRoots,
      })),
      olderPruned: request(() => [...this.pruned.values()].slice(0, -this.mostListed)),
      head: request((run) => structuredClone(this.runs.get(run)?.head)),
      fetch: request((run) => {
        if (!this.runs.has(run)) throw new TaskFailure("No such file");
        return { ...this.runs.get(run) };
      }),
      add: request(({ expected, head, offset, lines, copies }) => {
        const old = this.runs.get(head.run);
        if (JSON.stringify(old?.head) !== JSON.stringify(expected)) return old && { ...old.head };
        const journal = Buffer.concat([old?.journal.subarray(0, offset) ?? Buffer.alloc(0), lines]);
        this.earlier.set(head.run, old);
        this.runs.set(head.run, { head, journal, copies: copies ?? old.copies });
        return { ...head };
      }),
      prune: request((runs) => {
        for (const one of runs) {
          this.runs.delete(one.run);
          this.pruned.set(one.run, one);
        }
      }),
    };
  }

  journalOf(run: string): string {
    return `${this.runs.get(run)?.journal ?? ""}`;
  }

  /** All that it has, as text. */
  text(): string {
    return [...this.runs.values()]
      .map(({ journal, copies }) => `${journal}${gunzipSync(Buffer.from(copies, "base64"))}`)
      .join("\n");
  }
}
