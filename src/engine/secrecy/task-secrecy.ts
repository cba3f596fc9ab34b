import { HIDDEN, type Secrets, SHORTEST_DERIVED, stringsIn } from "../../base/secrets.ts";
import type { Value } from "../../base/values/value.ts";
import type { Intent, TaskFinished, Waiting } from "../../journal/events.ts";
import { textsIn } from "../../template/index.ts";
import type { Reads } from "../variables/variables.ts";
import { hideUnasked, mustWithhold } from "./masking.ts";

export const HIDDEN_FAILURE = "its output is hidden, as it holds a secret";
const BAD_NO_LOG = "no_log gave neither true nor false, so the cause is hidden";

/**
 * Decides what may be shown and recorded of one task on one host. The task is hidden until its `no_log`
 * is known to be false, and again once it reads a hidden value. Each method builds a hidden task's event
 * from a list of harmless fields, so a new field is left out.
 */
export class TaskSecrecy {
  private noLog?: boolean;
  private gaveSecret = false;
  private readonly credentials = new Set<string>();
  /** The texts of the hidden values, taken out once, as each item of a loop looks through them. */
  private readonly wholeTexts = new Set<string>();
  private readonly joinedTexts = new Map<Value, string>();

  constructor(
    private readonly secrets: Secrets,
    private readonly reads: Reads,
  ) {}

  get hidden(): boolean {
    return this.noLog !== false || this.gaveSecret || this.reads.hidden !== undefined;
  }

  setNoLog(noLog: boolean): void {
    this.noLog = noLog;
  }

  /** The task's result holds a secret, such as a key or what was typed without echo. */
  noteSecretResult(): void {
    this.gaveSecret = true;
  }

  /** The task's result holds these credentials, and the rest of it may be shown. */
  noteCredentials(credentials: readonly string[]): void {
    for (const text of credentials) this.credentials.add(text);
    hideUnasked(credentials, this.secrets);
  }

  /** Whether masking would lose a part of the text that cannot be asked for again. */
  holdsSecret(text: string): boolean {
    return this.secrets.mask(text).includes(HIDDEN);
  }

  /**
   * A path, a setting or a handler's name is shown even for a hidden task. This hides the pieces of such
   * texts that the task has printed from a hidden value.
   */
  hideIn(texts: () => readonly string[]): void {
    const { afterHidden = [], hiddenValues = [] } = this.reads;
    const shown = afterHidden.length > 0 ? texts().join("\0") : "";
    for (const printed of shown === "" ? [] : afterHidden) {
      const pieces = printed
        .texts()
        .filter((text) => text.length >= SHORTEST_DERIVED && shown.includes(text));
      if (pieces.length === 0) continue;
      const isHidden = (source: string) =>
        source.length >= SHORTEST_DERIVED && this.isPartOf(source, hiddenValues);
      if (printed.sources().some(isHidden)) for (const piece of pieces) this.secrets.hide(piece);
    }
  }

  private isPartOf(text: string, values: Iterable<Value>): boolean {
    if (this.wholeTexts.has(text)) return true;
    for (const value of values) {
      if (!this.joinedTexts.has(value)) {
        const texts = textsIn(value);
        for (const one of texts) this.wholeTexts.add(one);
        this.joinedTexts.set(value, texts.join("\0"));
      }
      if (this.joinedTexts.get(value)?.includes(text)) return true;
    }
    return false;
  }

  /** Whether the journal must not have these values of the task's. */
  withholds(values: unknown): boolean {
    const { hidden, secrets, credentials } = this;
    if (hidden || mustWithhold(values, secrets)) return true;
    return credentials.size > 0 && stringsIn(values).some((text) => credentials.has(text));
  }

  /** What stands for the task's change with this index, if the task is hidden. */
  placeholder(index: number): string | undefined {
    if (!this.hidden) return undefined;
    return index === 0 ? HIDDEN : `${HIDDEN} ${index + 1}`;
  }

  waiting(event: Waiting): Waiting {
    if (!this.hidden) return event;
    const { type, step, host, attempt, attempts } = event;
    return { type, step, host, reason: HIDDEN, attempt, attempts };
  }

  intent(event: Intent): Intent {
    if (!this.hidden) return event;
    const { type, play, step, turn, task, host, route, boot, changes, shared, seconds, storedAs, sources } =
      event;
    return { type, play, step, turn, task, host, route, boot, changes, shared, seconds, storedAs, sources };
  }

  /** `inDoubt` failures, like lost hosts, have messages of the engine's own. */
  finished(event: TaskFinished, inDoubt: boolean): TaskFinished {
    const { facts, vars, result, ...shown } = event;
    if (!this.hidden) {
      const withheld =
        this.reads.derived !== undefined || this.withholds([facts, vars, result, event.notify]);
      return withheld ? { ...shown, withheld } : event;
    }
    const { type, play, step, host, status, ignored, bug, planned, notify, failedItems, sources } = event;
    const isOurs = status === "unreachable" || status === "unknown" || inDoubt;
    const failure = this.noLog === undefined ? BAD_NO_LOG : HIDDEN_FAILURE;
    return {
      ...{ type, play, step, host, status, ignored, bug, planned, notify, failedItems, sources },
      message: isOurs ? event.message : status === "failed" ? failure : undefined,
      displays: event.displays && [{ text: HIDDEN }],
      findings: event.findings?.map(() => HIDDEN),
      unchecked: event.unchecked?.map(() => HIDDEN),
      withheld: true,
    };
  }
}
