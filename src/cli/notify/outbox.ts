import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HttpFailure } from "../../base/http.ts";
import { stateFolder } from "../../journal/history/disk-store.ts";

const DAY_MS = 86_400_000;
/** News that still holds is told again after this long, as Alertmanager does. */
const REMINDER_MS = 4 * 3_600_000;
const PAUSE_MS = 300_000;
const MOST_WAITING = 20;

const digestOf = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 20);

/** The webhook objects to this post itself, and may well take the next. */
export const isBadPost = (error: unknown) =>
  error instanceof HttpFailure && [400, 413, 422].includes(error.status ?? 0);

/** The news must go out even where nothing can be remembered, as on a full disk. */
function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** What one webhook has last been told of each topic, and the posts that it has not taken yet. */
export class Outbox {
  private readonly folder: string;

  constructor(url: URL) {
    this.folder = join(stateFolder(), "news", digestOf(url.href));
  }

  hasTold(topic: string, gist: string): boolean {
    const file = this.fileOf(topic);
    const isSame = () => readFileSync(file, "utf8") === digestOf(gist) && this.ageOf(file) < REMINDER_MS;
    return ifPossible(isSame) === true;
  }

  noteTold(topic: string, gist: string): void {
    this.write(this.fileOf(topic), digestOf(gist));
  }

  forget(topic: string): void {
    ifPossible(() => rmSync(this.fileOf(topic), { force: true }));
  }

  /** Keeps a post for the next command to send, and says whether that worked. Its name says when it is due. */
  keep(body: string): boolean {
    return this.write(join(this.folder, `${Date.now()}-${digestOf(body)}.post`), body);
  }

  /** Sends what is waiting, oldest first, up to the first that fails. */
  async flush(post: (body: string) => Promise<unknown>): Promise<void> {
    const names =
      ifPossible(() =>
        readdirSync(this.folder)
          .filter((name) => name.endsWith(".post") && Number.parseInt(name, 10) <= Date.now())
          .sort(),
      ) ?? [];
    for (const [at, name] of names.entries()) {
      const [file, taken] = [join(this.folder, name), join(this.folder, `${name}.${process.pid}`)];
      // Of two commands at once, only one can move it.
      const body = ifPossible(() => {
        renameSync(file, taken);
        return readFileSync(taken, "utf8");
      });
      if (body === undefined) continue;
      try {
        if (names.length - at <= MOST_WAITING && this.ageOf(taken) < DAY_MS) await post(body);
        rmSync(taken);
      } catch (error) {
        ifPossible(() => (isBadPost(error) ? rmSync(taken) : this.putBack(taken, name, error)));
        if (!isBadPost(error)) throw error;
      }
    }
  }

  /** A slow webhook may show each try, so a post that may have arrived waits longer each time. */
  private putBack(taken: string, name: string, error: unknown): void {
    const due = Math.round(Date.now() + PAUSE_MS + 3 * this.ageOf(taken));
    const waits = error instanceof HttpFailure && error.mayHaveArrived;
    renameSync(taken, join(this.folder, waits ? name.replace(/^\d+/, `${due}`) : name));
  }

  private fileOf(topic: string): string {
    return join(this.folder, `${digestOf(topic)}.told`);
  }

  private ageOf(file: string): number {
    return Math.abs(Date.now() - statSync(file).mtimeMs);
  }

  private write(file: string, text: string): boolean {
    const written = ifPossible(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, text, { mode: 0o600 });
      renameSync(`${file}.new`, file);
      return true;
    });
    return written === true;
  }
}
