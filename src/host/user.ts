import { posix } from "node:path";
import { TaskFailure } from "../base/errors/task-failure.ts";
import { LIMITS } from "../base/limits.ts";
import { type Command, sh, shellCode } from "../base/shell.ts";
import { formatDuration } from "../base/text/duration.ts";
import type { Become } from "../transport/transport.ts";
import { checksum } from "./bytes.ts";
import type { Host } from "./host.ts";
import { parseLook } from "./paths/path-info.ts";
import { sumOf } from "./paths/sum.ts";
import { isPlainProgram, plainWords } from "./plain-programs.ts";
import {
  FileTooLarge,
  type HostReader,
  type Identity,
  type Invocation,
  type LookOptions,
  type Output,
  type PathInfo,
} from "./reader.ts";
import { BE_FRUGAL, Hung, neverBegan, shortageBehind, within } from "./request.ts";
import type { Script } from "./script.ts";
import type { Session } from "./session.ts";
import type { Reply } from "./shell.ts";

export interface ExecOptions {
  become?: Become;
  environment?: ReadonlyMap<string, string>;
  seconds?: number;
}

/** A command or a wait ran past its time limit, and was ended. */
export class TimedOut extends TaskFailure {
  constructor(
    readonly seconds: number,
    readonly output?: Output,
  ) {
    super(`it ran past its time limit of ${formatDuration(seconds)}, and was ended`);
  }
}

/** 68 years. A much longer limit would overflow the shell's arithmetic, and end the task at once. */
const LONGEST_SECONDS = 2 ** 31 - 1;

/** A path that is silent for this long is taken to hang, unless the task has a time limit of its own. */
const ANSWER_SECONDS = 30;

/** A host as one task uses it: as one user, with one environment and time limit. */
export class HostUser implements HostReader {
  readonly seconds: number;
  readonly answerSeconds: number;

  constructor(
    readonly host: Host,
    readonly options: ExecOptions = {},
  ) {
    this.seconds = Math.min(Math.ceil(options.seconds ?? LIMITS.taskSeconds), LONGEST_SECONDS);
    this.answerSeconds = options.seconds === undefined ? ANSWER_SECONDS : this.seconds;
  }

  /** The same user, for a small job of our own on a path that may hang. */
  briefly(): HostUser {
    return new HostUser(this.host, { ...this.options, seconds: Math.min(this.seconds, ANSWER_SECONDS) });
  }

  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.host.use(this.options.become, work);
  }

  identity(): Promise<Identity> {
    return this.use(async (session) => session.identity);
  }

  store(): Promise<string> {
    return this.use(async (session) => session.store.disk);
  }

  /** Differs after the host has restarted. */
  boot(): Promise<string> {
    return this.use(async (session) => session.boot);
  }

  /** The invocation with its folder and the task's environment, as code that needs nothing else. */
  script(invocation: Invocation | Command): Script {
    const { script, shell, cwd }: Invocation = "text" in invocation ? { script: invocation } : invocation;
    const exports = [...(this.options.environment ?? [])].map(
      ([name, value]) => sh`export ${`${name}=${value}`};`,
    );
    const folder = cwd?.replace(/^~(?=\/|$)/, "");
    const enter =
      folder === undefined ? [] : [sh`cd -P -- ${folder === cwd ? [] : sh`"$HOME"`}${folder} || exit;`];
    return { text: sh`${[...exports, ...enter, script]}`.text, shell };
  }

  /** The arguments of `rb_run`. The script is one `eval`, so the shell has read all of it before it runs. */
  runArguments({ text, shell = "/bin/sh" }: Script): Command {
    return sh`${this.seconds} ${shell} ${sh`eval ${text} </dev/null`.text}`;
  }

  /** The request for a command that changes nothing. */
  readRequest(given: Invocation | Command): Command {
    const invocation: Invocation = "text" in given ? { script: given } : given;
    const { script, shell, words = shell ? undefined : plainWords(script) } = invocation;
    const [program, ...rest] = words ?? [];
    if (program === undefined) return sh`rb_run ${this.runArguments(this.script(invocation))}`;
    // If the program is missing, fall through to the script, for the shell's own message and exit code.
    const lines = [
      ...(isPlainProgram(program) ? [sh`rb_exec_plain ${program} ${rest}\n`] : []),
      sh`command -v -- ${program} >/dev/null && exec "\${rb_setsid:-setsid}" -- ${program} ${rest}\n`,
      script,
    ];
    return sh`rb_exec ${this.seconds} ${this.script({ ...invocation, script: sh`${lines}` }).text}`;
  }

  run(invocation: Invocation | Command): Promise<Output> {
    const seconds = "text" in invocation ? undefined : invocation.seconds;
    if (seconds !== undefined && Math.ceil(seconds) < this.seconds)
      return new HostUser(this.host, { ...this.options, seconds }).run(invocation);
    const request = this.readRequest(invocation);
    const { frugal, bytes } = "text" in invocation ? { frugal: false, bytes: undefined } : invocation;
    return this.read(frugal ? sh`${BE_FRUGAL}${request}` : request, frugal, bytes);
  }

  runScript(script: Script): Promise<Output> {
    return this.read(sh`rb_run ${this.runArguments(script)}`);
  }

  private read(request: Command, frugal = false, bytes?: number): Promise<Output> {
    return this.use(async (session) => {
      const reply = await session.shell.request(request, { seconds: this.seconds, bytes });
      const { status, shortage: _, ...output } = reply;
      // A program that starts no other cannot have been spoilt by a shortage.
      const shortage = frugal && !neverBegan(reply) ? undefined : await shortageBehind(session.shell, reply);
      if (status === "late" || status === "strays") await this.host.replace(this.options.become, session);
      if (shortage) throw shortage;
      if (status === "late") throw new TimedOut(this.seconds, output);
      return output;
    });
  }

  /** Calls a function of the protocol, or a builtin, that touches `subject`. Throws `Hung` or `Shortage`. */
  bounded(subject: string, work: Command, bytes?: number): Promise<Reply> {
    return this.use(async ({ shell }) => {
      const reply = await shell.request(sh`${within(this)}; rb_bounded ${work}`, {
        seconds: this.seconds,
        bytes,
      });
      const shortage = await shortageBehind(shell, reply);
      if (shortage) throw shortage;
      if (reply.status === "hung") throw new Hung(subject, this.answerSeconds);
      return reply;
    });
  }

  private async homeOf(user: string): Promise<string> {
    const expand = sh`printf %s ~${shellCode(user)}`;
    return (await this.bounded(`the look-up of the user ${user}`, sh`eval ${expand.text}`)).stdout.toString();
  }

  async absolute(path: string): Promise<string> {
    if (path === "" || path.includes("\0")) throw new TaskFailure(`${JSON.stringify(path)} is not a path`);
    const [, user, rest = ""] = /^~([\w.-]*)(\/.*)?$/s.exec(path) ?? [];
    const whole = await this.use(async ({ identity, cwd }) => {
      if (user === "") return identity.home + rest;
      const home = user && (await this.homeOf(user));
      const expanded = home ? home + rest : path;
      return posix.isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`;
    });
    // `..` stays, since only the host knows what it means after a link.
    return whole.replace(/\/(\.?(\/|$))+/g, "/").replace(/(?<=.)\/$/, "");
  }

  async path(written: string, { content, sum, follow }: LookOptions = {}): Promise<PathInfo> {
    const most = content ? LIMITS.editedFileBytes : 0;
    const path = await this.absolute(written);
    const look = sh`rb_look ${path} ${follow ? "follow" : "stay"} ${most}`;
    const { stdout, stderr, code, cut } = await this.bounded(path, look, most + 16_384);
    if (code !== 0) throw new TaskFailure(`cannot read ${written}: ${stderr.toString().trim()}`);

    const { info, rest } = parseLook(written, stdout);
    if (info.type !== "file") return info;
    if (!content) return sum ? { ...info, sum: await sumOf(this, info.path, "sha256") } : info;
    if (!rest) throw new TaskFailure(`${info.path} changed while it was read`);
    if ((info.size ?? 0) > most || cut.length > 0) throw new FileTooLarge(info.path);
    return { ...info, content: rest, sum: checksum(rest) };
  }

  lookInto(path: string, code: Command, store?: string): Promise<Output> {
    const tries = [path, ...(store ? [`${store}/none`] : [])].map((each) => sh`[ -e ${each} ];`);
    // Once they have answered, a large tree may take the task's whole time.
    const work = sh`${tries} rb_allow 0\n${code}`;
    return this.bounded(store ? `${path}, or the state folder ${store},` : path, sh`eval ${work.text}`);
  }

  planned(): undefined {
    return undefined;
  }
}
