import { formatPlace, type Place, type Problem, Refusal } from "../../base/errors/problem.ts";
import { notChecked, type OpenedText, openText, parseOpened } from "../../base/vault/contents.ts";
import { keyring, Locked } from "../../base/vault/keyring.ts";
import { parseYaml } from "../../yaml/yaml.ts";
import { Usage } from "../lint/usage.ts";
import type { Sources } from "../sources.ts";
import { Located } from "./located.ts";

const MOST_PROBLEMS = 500;
const MOST_NODES = 50_000;

/** Ends the load at once. Other refusals are collected, and the load goes on. */
class LimitExceeded extends Refusal {}

/** One pass over a playbook's files, which gathers every problem before it gives up. */
export class LoadSession {
  readonly usage = new Usage();
  /** The files that were decrypted. */
  readonly encrypted = new Map<string, OpenedText>();
  private readonly problems = new Map<string, Problem>();
  private readonly files = new Map<string, Located>();
  private nodes = 0;

  constructor(readonly sources: Sources) {}

  get warnings(): Problem[] {
    return [...this.problems.values()].filter((problem) => problem.warning);
  }

  report(given: Problem): void {
    const { place } = given;
    const problem =
      place && this.encrypted.has(place.file) ? { ...given, place: { ...place, excerpt: undefined } } : given;
    this.problems.set(keyOf(problem), problem);
    if (!problem.warning && this.problems.size > MOST_PROBLEMS) {
      throw new LimitExceeded([...this.errors(), { message: `stopped after ${MOST_PROBLEMS} problems` }]);
    }
  }

  /** Reports a refusal from `action`, at `place` if it has none of its own. */
  attempt<T>(place: Place | undefined, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof Refusal) || error instanceof LimitExceeded) throw error;
      for (const problem of error.problems) this.report({ ...problem, place: problem.place ?? place });
      return undefined;
    }
  }

  /** As `attempt`, but for `lint` what no password opens is only a warning. */
  unlessLocked<T>(place: Place, action: () => T): T | undefined {
    return this.attempt(place, () => {
      try {
        return action();
      } catch (error) {
        if (!(error instanceof Locked && keyring().onlyChecks)) throw error;
        this.usage.incomplete = true;
        throw new Refusal(error.problems.map(notChecked));
      }
    });
  }

  open(file: string, from?: Place): Located | undefined {
    const parse = () => this.parse(file);
    const root = this.files.get(file) ?? (from ? this.unlessLocked(from, parse) : this.attempt(from, parse));
    if (root) this.files.set(file, root);
    return root;
  }

  /**
   * Counts nodes against a limit, since small files that import each other repeatedly can expand without
   * bound.
   */
  count(at: Located): void {
    if (++this.nodes <= MOST_NODES) return;
    const message = `the playbook expands past the limit of ${MOST_NODES.toLocaleString("en")} tasks`;
    throw new LimitExceeded([...this.errors(), { message, place: at.place }]);
  }

  /** Gives the result, or refuses with every error, in the order of the files. */
  finish<T>(result: T | undefined): T {
    const errors = this.errors();
    if (errors.length > 0 || result === undefined) throw new Refusal(errors);
    return result;
  }

  private errors(): Problem[] {
    return inFileOrder([...this.problems.values()].filter((problem) => !problem.warning));
  }

  private parse(file: string): Located {
    const opened = openText(this.sources.text(file), file);
    if (opened.wasEncrypted) this.encrypted.set(file, opened);
    const document = parseOpened(opened, file, (text) => parseYaml(text, file));
    return new Located(this, document, document.value, file);
  }
}

export function inFileOrder(problems: Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ place }) => place?.file))];
  return problems.toSorted(
    ({ place: a }, { place: b }) =>
      files.indexOf(a?.file) - files.indexOf(b?.file) ||
      (a?.line ?? 0) - (b?.line ?? 0) ||
      (a?.column ?? 0) - (b?.column ?? 0),
  );
}

/** The same for a problem that is met twice, as in a file that is imported twice. */
export function keyOf({ place, message }: Problem): string {
  return `${place && formatPlace(place)} ${message}`;
}
