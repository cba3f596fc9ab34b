import type { Change } from "../base/change.ts";
import { contentOf } from "../host/apply.ts";
import { Overlay } from "../host/overlay.ts";
import type { Planned } from "../host/planned.ts";

interface Cause {
  task: string;
  step: string;
}

/** What a dry run has planned so far, and so what it can no longer learn from the hosts. */
export class Forecast {
  private readonly overlays = new Map<string, Overlay>();
  private readonly pathTasks = new Map<string, Map<string, string>>();
  private readonly causes: Cause[] = [];
  /** By host: the changes whose effects no overlay can show. */
  private readonly opaque = new Map<string, Cause[]>();

  overlay(host: string): Overlay {
    const overlay = this.overlays.get(host) ?? new Overlay();
    this.overlays.set(host, overlay);
    return overlay;
  }

  add(host: string, cause: Cause, planned: Planned, change: Change): void {
    if (planned.kind === "path" && change.kind === "path") {
      this.overlay(host).draw(change.path, change.after, contentOf(planned), change.before.type === "absent");
      this.pathTasks.set(
        host,
        (this.pathTasks.get(host) ?? new Map<string, string>()).set(change.path, cause.task),
      );
      this.note(cause);
      return;
    }
    if (change.kind === "setting") this.overlay(host).settings.set(change.subject, change.to);
    this.addUnknown(host, cause);
  }

  /** A change that might do anything to its host. */
  addUnknown(host: string, cause: Cause): void {
    this.opaque.set(host, [...(this.opaque.get(host) ?? []).slice(-1), cause]);
    this.note(cause);
  }

  /** The last task before `step` that would change any host. */
  lastChange(step: string): string | undefined {
    return this.causes.findLast((cause) => cause.step !== step)?.task;
  }

  /** The last task before `step` that would change this host in a way that cannot be predicted. */
  lastUnknown(host: string, step: string): string | undefined {
    return this.opaque.get(host)?.findLast((cause) => cause.step !== step)?.task;
  }

  /** The task that would change a path that one of these commands names. */
  changeNamedIn(host: string, commands: string[]): string | undefined {
    const paths = [...(this.pathTasks.get(host) ?? [])];
    return paths.findLast(([path]) => commands.some((command) => command.includes(path)))?.[1];
  }

  private note(cause: Cause): void {
    if (this.causes.at(-1)?.step !== cause.step) this.causes.push(cause);
  }
}
