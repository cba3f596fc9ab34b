import { posix } from "node:path";
import { type Command, sh } from "../base/shell.ts";
import { atOrAbove } from "../base/text/paths.ts";
import { Unread, Unreadable } from "../base/values/value.ts";
import type { PathState } from "../host/path-state.ts";
import type { HostReader, Invocation, LookOptions, Output, PathInfo } from "../host/reader.ts";
import type { HostUser } from "../host/user.ts";

/** What is known of a planned file whose bytes are not at hand. */
interface Unfetched {
  size?: number;
  mtime?: number;
}

interface Drawn extends PathState {
  content?: Buffer | Unfetched;
  /** It did not exist before, so nothing of the real host is under it. */
  fresh: boolean;
}

const foldersAbove = (path: string) => atOrAbove(path).slice(0, -1);

/** What a dry run has planned on one host so far. In a real run it stays empty. */
export class Overlay {
  readonly paths = new Map<string, Drawn>();
  readonly settings = new Map<string, string>();
  /** By folder: the planned paths at any depth below it. */
  private readonly below = new Map<string, Set<string>>();

  draw(path: string, state: PathState, content: Drawn["content"], fresh: boolean): void {
    const earlier = this.paths.get(path);
    if (state.type === "absent") for (const other of this.below.get(path) ?? []) this.forget(other);
    for (const folder of foldersAbove(path))
      this.below.set(folder, (this.below.get(folder) ?? new Set<string>()).add(path));
    this.paths.set(path, {
      ...state,
      content: content ?? earlier?.content,
      fresh: fresh || earlier?.fresh === true,
    });
  }

  hasAtOrBelow(path: string): boolean {
    return this.paths.has(path) || Boolean(this.below.get(path)?.size);
  }

  private forget(path: string): void {
    this.paths.delete(path);
    for (const folder of foldersAbove(path)) this.below.get(folder)?.delete(path);
  }

  /** Whether a planned change to a folder above the path hides what the real host has there. */
  hides(path: string): boolean {
    for (let above = posix.dirname(path); above !== "/"; above = posix.dirname(above)) {
      const drawn = this.paths.get(above);
      if (drawn && (drawn.type === "absent" || (drawn.fresh && drawn.type !== "link"))) return true;
    }
    return false;
  }
}

/** Reads a host as it would be after the overlay's changes. */
export class OverlaidHost implements HostReader {
  /** The commands that were run, which see only the real host. */
  readonly commands: string[] = [];

  constructor(
    readonly user: HostUser,
    private readonly overlay: Overlay,
  ) {}

  identity() {
    return this.user.identity();
  }

  store() {
    return this.user.store();
  }

  /** Whether nothing is planned at, above or below the path, so that the real host shows it as it would be. */
  isUntouched(path: string): boolean {
    return !this.overlay.hides(path) && !this.overlay.hasAtOrBelow(path);
  }

  isPlanned(path: string): boolean {
    return this.overlay.paths.has(path) || this.overlay.hides(path);
  }

  run(invocation: Invocation | Command): Promise<Output> {
    this.commands.push("text" in invocation ? invocation.text : invocation.script.text);
    return this.user.run(invocation);
  }

  lookInto(path: string, code: Command, store?: string): Promise<Output> {
    return this.user.lookInto(path, code, store);
  }

  planned(subject: string): string | undefined {
    return this.overlay.settings.get(subject);
  }

  async path(written: string, options: LookOptions = {}, hops = 0): Promise<PathInfo> {
    const { paths } = this.overlay;
    if (paths.size === 0) return this.user.path(written, options);
    const path = await this.user.absolute(written);
    const info = await this.unfollowed(path, options);
    if (!options.follow || info.target === undefined || hops > 40) return info;
    // The host resolves its own links best, since the folders on the way may be links too.
    const next = paths.has(path)
      ? posix.resolve(posix.dirname(path), info.target)
      : (await this.user.path(path, { follow: true })).path;
    return this.path(next, options, hops + 1);
  }

  /** The names in a folder. */
  async entries(path: string): Promise<string[]> {
    const { stdout } = await this.user.run(sh`ls -A -- ${path}`);
    const names = stdout.toString().split("\n").filter(Boolean);
    return names.filter((name) => this.overlay.paths.get(`${path}/${name}`)?.type !== "absent");
  }

  private async unfollowed(path: string, { content, sum }: LookOptions): Promise<PathInfo> {
    const drawn = this.overlay.paths.get(path);
    if (drawn?.type === "absent" || (!drawn && this.overlay.hides(path))) return this.absent(path);
    const real = drawn?.fresh ? undefined : await this.user.path(path, { content, sum });
    if (!drawn) return real && real.type !== "absent" ? real : this.absent(path, real?.parentExists);

    const { uid, gid } = await this.identity();
    const [known, unfetched] = Buffer.isBuffer(drawn.content) ? [drawn.content] : [undefined, drawn.content];
    if (content && unfetched) throw new Unread(new Unreadable("unknown", `the new content of ${path}`));
    return {
      ...real,
      path,
      type: drawn.type,
      mode: drawn.mode,
      target: drawn.target,
      uid: drawn.uid ?? uid,
      gid: drawn.gid ?? gid,
      size: unfetched ? unfetched.size : (known?.length ?? real?.size ?? 0),
      mtime: unfetched?.mtime ?? (drawn.content || !real ? Math.floor(Date.now() / 1000) : real.mtime),
      ...(content && { content: known ?? real?.content }),
      ...((content || sum) && { sum: drawn.sum ?? real?.sum }),
    };
  }

  private absent(path: string, realParent = !this.overlay.hides(path)): PathInfo {
    const parent = this.overlay.paths.get(posix.dirname(path));
    return { path, type: "absent", parentExists: parent ? parent.type !== "absent" : realParent };
  }
}
