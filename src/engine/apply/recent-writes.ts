import type { Command } from "../../base/shell.ts";
import { kindOf, type Proposal } from "../../changes/change.ts";
import type { HostReader, Invocation, LookOptions, PathInfo } from "../../host/reader.ts";
import type { HostUser } from "../../host/user.ts";
import type { Plan } from "../../modules/module.ts";

/** One file is kept for each host, so this bounds the memory. */
const MOST_BYTES = 32 * 1024;

/** Reads a host, but answers for one file from memory. */
class RecallingHost implements HostReader {
  recalled = false;

  constructor(
    private readonly user: HostUser,
    private readonly file: PathInfo,
  ) {}

  identity = () => this.user.identity();
  store = () => this.user.store();
  planned = () => this.user.planned();
  run = (invocation: Invocation | Command) => this.user.run(invocation);
  lookInto = (path: string, code: Command, store?: string) => this.user.lookInto(path, code, store);

  async path(written: string, options: LookOptions = {}): Promise<PathInfo> {
    if (!options.content || written !== this.file.path) return this.user.path(written, options);
    this.recalled = true;
    return this.file;
  }
}

/**
 * Playbooks often edit one file several times in a row. Each edit after the first can be planned on what
 * was just written, without a round trip, as the host refuses to write over anything else.
 */
export class RecentWrites {
  private readonly files = new Map<HostUser["host"], PathInfo>();

  note({ host }: HostUser, proposals: Proposal[]): void {
    const last = proposals.at(-1);
    const file = last && kindOf(last.change).fileAfter?.(last);
    if (file && (file.size ?? 0) <= MOST_BYTES) this.files.set(host, file);
    else if (last) this.files.delete(host);
  }

  /** Only a plan that the host will check rests on memory. Any other result, and any error, comes of a real look. */
  async plan(user: HostUser, planOn: (host: HostReader) => Promise<Plan>): Promise<Plan> {
    const file = this.files.get(user.host);
    if (!file) return planOn(user);
    const host = new RecallingHost(user, file);
    try {
      const plan = await planOn(host);
      const [only, ...others] = plan.changes ?? [];
      const isChecked = only && others.length === 0 && kindOf(only).checksFirst?.(only, file);
      if (!host.recalled || isChecked) return plan;
    } catch (error) {
      if (!host.recalled) throw error;
    }
    return planOn(user);
  }
}
