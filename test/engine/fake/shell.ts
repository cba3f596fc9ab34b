import { PassThrough, Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { NotFaked } from "./not-faked.ts";
import { FakeProcess } from "./process.ts";
import { PROGRAMS } from "./programs.ts";
import { REQUESTS, resultOf } from "./requests.ts";
import { parseScript } from "./syntax.ts";

const REQUEST = /^\{ rb_begin; (.*)\nrb_end (\S+); \} <\/dev\/null\n$/s;
const NEW_HOLDER = /^rb_describe_holder '(.*)'; rb_beat\n$/s;

/** A stand-in for a `ShellStream`. It answers one request at a time, and ends those that it has begun. */
export class FakeShell {
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly stdin = new Writable({ write: (chunk, _, done) => done(void this.take(`${chunk}`)) });
  readonly closed = new Promise<void>((resolve) => this.stdout.once("close", resolve));
  /** The run that it has taken the lock for. */
  run?: string;
  /** Settles once it has dealt with all that it was sent. */
  idle = Promise.resolve();
  private readonly programs = { ...PROGRAMS };

  constructor(
    private readonly host,
    private readonly user: string,
  ) {
    host.shells.add(this);
  }

  close(): void {
    this.stdout.destroy();
    void this.idle.then(() => {
      this.host.shells.delete(this);
      this.host.locks.delete(this);
    });
  }

  private take(text: string): void {
    if (this.stdout.destroyed) return;
    const { boot } = this.host;
    this.idle = this.idle
      .then(nextTurn)
      .then(() => this.host.boot === boot && this.answer(text))
      .catch((error) => {
        this.host.faults.push(error);
        this.close();
      });
    this.host.onRequest?.(text);
  }

  private async answer(text: string): Promise<void> {
    const [, request, nonce] = REQUEST.exec(text) ?? [];
    const [, holder] = NEW_HOLDER.exec(text) ?? [];
    if (holder) return this.describeHolder(holder.replaceAll("'\\''", "'"));
    const [, time] = /^rb_note_time (\d+); rb_beat\n$/.exec(text) ?? [];
    if (time) return void Object.assign(this.host, { time });
    if (!nonce) return this.learn(text);
    const process = Object.assign(new FakeProcess(this.host, this.user, this.programs), { shell: this });
    const result = await resultOf((io) => process.run(parseScript(request), io));
    if (!result || this.stdout.destroyed) return;
    this.stdout.write(result.stdout);
    this.stdout.write(`\n${nonce} ${result.code} ${result.status}\n`);
    this.stderr.write(result.stderr);
    this.stderr.write(`\n${nonce} \n`);
  }

  private describeHolder(holder: string): void {
    const lock = this.host.locks.get(this);
    if (lock) lock.holder = holder;
  }

  /** As a real shell, it knows a request only once it has been sent the function's definition. */
  private learn(library: string): void {
    const names = [...library.matchAll(/^(rb_\w+)\(\) [{(]/gm)].map(([, name]) => name);
    if (names.length === 0 && library !== "rb_beat\n") throw new NotFaked(`the request ${library}`);
    for (const name of names) if (REQUESTS[name]) this.programs[name] = REQUESTS[name];
  }
}
