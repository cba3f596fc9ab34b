import type { Place } from "../base/errors/problem.ts";
import { groupBy } from "../base/group.ts";
import { foldHosts } from "../inventory/fold.ts";
import { differenceOf, hasText } from "./details.ts";
import { toYaml } from "./missing.ts";
import { type Expectation, type Expected, type Mismatch, TASK_LISTS, type TaskList } from "./model.ts";
import type { Outline } from "./outline.ts";
import { type Entry, hasFailed, hasRun, type Trace } from "./trace.ts";

const VERBS: Record<TaskList, [did: string, didNot: string]> = {
  ran: ["ran", "did not run"],
  changed: ["made a change", "made no change"],
  failed: ["failed", "did not fail"],
  rolled_back: ["was rolled back", "was not rolled back"],
};

export function entriesOf({ tasks, undos }: Trace, list: TaskList): Entry[] {
  if (list === "rolled_back") return undos;
  const isListed = { ran: hasRun, changed: ({ madeChange }: Entry) => madeChange, failed: hasFailed }[list];
  return tasks.filter(isListed);
}

const hostsOf = (entries: Entry[]) => foldHosts(entries.map(({ host }) => host));
const isFor = ({ task, play }: Expected, entry: Entry) =>
  task === entry.task && (play ?? entry.play) === entry.play;

const sequenceOf = (entries: Entry[]) =>
  [...groupBy(entries, ({ order }) => order).values()]
    .map((same) => `${same[0].task} on ${hostsOf(same)}`)
    .join("\n");

/** How each host's task ended, with equal endings on one line. */
function describe(entries: Entry[]): string {
  const ending = ({ status, ignored, texts: [text] }: Entry) =>
    `${status}${ignored ? " (ignored)" : ""}\0${text && status !== "ok" && status !== "changed" ? `: ${text}` : ""}`;
  return [...groupBy(entries, ending)]
    .map(([text, same]) => text.replace("\0", ` on ${hostsOf(same)}`))
    .join("\n");
}

/** Holds one command's trace against what its scenario expects. */
export class Comparison {
  private readonly matched = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly expect: Expectation,
    private readonly trace: Trace,
    private readonly outline: Outline,
    private readonly matching: (pattern: string) => string[],
  ) {}

  /** Failures come first, as they are the likeliest cause of the rest. */
  mismatches(): Mismatch[] {
    const { expect } = this;
    const lists = ["failed" as const, ...TASK_LISTS.filter((list) => list !== "failed")];
    return [
      ...lists.flatMap((list) => this.ofList(list, expect[list] ?? (list === "failed" ? [] : undefined))),
      ...(expect.not_ran ?? []).flatMap((one) => this.ofNotRan(one)),
      ...this.ofFindings(),
      ...this.ofExit(),
    ];
  }

  private placeOf(key: string): Place {
    return this.expect.places.get(key) ?? this.expect.place;
  }

  private covers({ hosts }: Expected, { host }: Entry): boolean {
    if (hosts === undefined) return true;
    const matched = this.matched.get(hosts) ?? new Set(this.matching(hosts));
    this.matched.set(hosts, matched);
    return matched.has(host);
  }

  private ofList(list: TaskList, expected: Expected[] | undefined): Mismatch[] {
    if (!expected) return [];
    const entries = entriesOf(this.trace, list);
    const others = entries.filter((entry) => {
      const named = expected.filter((one) => isFor(one, entry));
      return (list !== "ran" || named.length > 0) && !named.some((one) => this.covers(one, entry));
    });
    const unexpected = [...groupBy(others, ({ task }) => task).values()].map((same): Mismatch => {
      const [first] = same;
      const named = expected.find((one) => isFor(one, first));
      const text = named ? `only on ${named.hosts}` : `it is not under ${list}`;
      return {
        message: `"${first.task}" ${VERBS[list][0]} on ${hostsOf(same)}`,
        expected: { text, place: named?.place ?? this.placeOf(list) },
        actual: {
          text: list === "rolled_back" ? "its change was undone" : describe(same),
          place: first.place,
        },
        add: named ? undefined : toYaml({ [list]: [{ task: first.task, hosts: hostsOf(same) }] }),
      };
    });
    return [...unexpected, ...this.inOrder(list, expected, entries)];
  }

  /** Each expected task must begin after the one before it, and on each host follow that host's last. */
  private inOrder(list: TaskList, expected: Expected[], entries: Entry[]): Mismatch[] {
    const mismatches: Mismatch[] = [];
    const last = new Map<string, number>();
    const listed = new Set<Entry>();
    let from = 0;
    for (const one of expected) {
      const later = entries.filter(
        (entry) => isFor(one, entry) && entry.order >= from && entry.order > (last.get(entry.host) ?? 0),
      );
      const first = later.find((entry) => !differenceOf(one, entry)) ?? later[0];
      const together = later.filter(({ step }) => step === first?.step).map(({ host }) => host);
      const hosts = one.hosts === undefined ? [...new Set(together)] : this.matching(one.hosts);
      const byHost = groupBy(later, ({ host }) => host);
      const found = hosts.flatMap((host) => {
        const own = byHost.get(host) ?? [];
        return own.find((entry) => !differenceOf(one, entry)) ?? own[0] ?? [];
      });
      const lacking = hosts.filter((host) => !byHost.has(host));
      if (lacking.length > 0 || found.length === 0)
        mismatches.push(this.notFound(list, one, entries, lacking));
      else mismatches.push(...this.ofDetails(one, found));
      for (const { host, order } of found) last.set(host, order);
      for (const entry of found) listed.add(entry);
      if (found.length > 0) from = found.reduce((least, { order }) => Math.min(least, order), Infinity);
    }
    if (list === "ran" || mismatches.length > 0) return mismatches;
    const isNamed = (entry: Entry) => expected.some((one) => isFor(one, entry) && this.covers(one, entry));
    const again = entries.filter((entry) => !listed.has(entry) && isNamed(entry));
    return [...groupBy(again, ({ step }) => step).values()].map((same) => ({
      message: `"${same[0].task}" ${VERBS[list][0]} on ${hostsOf(same)} more often than it is listed`,
      expected: { text: `each time has its own entry under ${list}`, place: this.placeOf(list) },
      actual: { text: sequenceOf(entries.filter(({ host }) => host === same[0].host)), place: same[0].place },
    }));
  }

  private notFound(list: TaskList, one: Expected, entries: Entry[], hosts: string[]): Mismatch {
    const lacking = new Set(hosts);
    const isMeant = (entry: Entry) => isFor(one, entry) && (lacking.size === 0 || lacking.has(entry.host));
    const [where, own] = [
      hosts.length > 0 ? ` on ${foldHosts(hosts)}` : "",
      this.trace.tasks.filter(isMeant),
    ];
    const place = own[0]?.place ?? this.outline.task(one.task ?? "")?.place;
    const [did, didNot] = VERBS[list];
    if (entries.some(isMeant)) {
      const named = entries.filter((entry) => this.expect[list]?.some((other) => isFor(other, entry)));
      return {
        message: `"${one.task}" ${did}${where}, but not at this place in the order`,
        expected: { text: "after the tasks above it", place: one.place },
        actual: { text: sequenceOf(named), place },
      };
    }
    return {
      message: `"${one.task}" ${didNot}${where}`,
      expected: { text: `it ${did}${where}`, place: one.place },
      actual: { text: describe(own) || "the run did not come to it", place },
    };
  }

  private ofDetails(one: Expected, found: Entry[]): Mismatch[] {
    const differing = found.flatMap((entry) => {
      const difference = differenceOf(one, entry);
      return difference ? { entry, ...difference } : [];
    });
    return [...groupBy(differing, ({ actual }) => actual).values()].map((same) => {
      const [{ what, expected, actual, entry }] = same;
      return {
        message: `"${one.task}" ${what} on ${hostsOf(same.map((other) => other.entry))}`,
        expected: { text: expected, place: one.place },
        actual: { text: actual, place: entry.place },
      };
    });
  }

  private ofNotRan(one: Expected): Mismatch[] {
    const ran = this.trace.tasks.filter(
      (entry) => hasRun(entry) && isFor(one, entry) && this.covers(one, entry),
    );
    if (!ran[0]) return [];
    const expected = { text: "it does not run", place: one.place };
    const actual = { text: describe(ran), place: ran[0].place };
    return [{ message: `"${one.task}" ran on ${hostsOf(ran)}`, expected, actual }];
  }

  private ofFindings(): Mismatch[] {
    const { findings: expected } = this.expect;
    if (!expected) return [];
    const all = this.trace.tasks.flatMap((entry) => entry.findings.map((text) => ({ entry, text })));
    type Found = (typeof all)[number];
    const isMeant = (one: Expected, { entry, text }: Found) =>
      this.covers(one, entry) && (one.says ?? []).every((wanted) => hasText([text], wanted));
    const listed = (some: Found[]) =>
      [...groupBy(some, ({ text }) => text)]
        .map(([text, same]) => `${hostsOf(same.map(({ entry }) => entry))}: ${text}`)
        .join("\n");
    const lacking = expected.flatMap((one): Mismatch | [] => {
      const seen = new Set(all.filter((found) => isMeant(one, found)).map(({ entry }) => entry.host));
      const hosts = one.hosts === undefined ? [] : this.matching(one.hosts).filter((host) => !seen.has(host));
      if (seen.size > 0 && hosts.length === 0) return [];
      return {
        message: `a finding is missing${hosts.length > 0 ? ` on ${foldHosts(hosts)}` : ""}`,
        expected: { text: one.says?.join("\n") ?? "a finding", place: one.place },
        actual: { text: listed(all) || "no finding", place: all[0]?.entry.place },
      };
    });
    const others = all.filter((found) => !expected.some((one) => isMeant(one, found)));
    if (!others[0] || lacking.length > 0) return lacking;
    const actual = { text: listed(others), place: others[0].entry.place };
    const wanted = { text: "only those under findings", place: this.placeOf("findings") };
    return [{ message: "there is a finding that is not expected", expected: wanted, actual }];
  }

  private ofExit(): Mismatch[] {
    const { exitCode, ending, reason } = this.trace.summary ?? {};
    if (exitCode === this.expect.exit) return [];
    return [
      {
        message: "the run has another exit code",
        expected: { text: `${this.expect.exit}`, place: this.placeOf("exit") },
        actual: { text: [`${exitCode} (${ending})`, reason].filter(Boolean).join("\n") },
      },
    ];
  }
}
