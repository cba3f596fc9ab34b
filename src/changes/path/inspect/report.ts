import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Command } from "../../../base/shell.ts";
import { pathScript } from "../../../host/paths/library.ts";
import type { HostReader } from "../../../host/reader.ts";
import source from "./inspect.sh?raw";

/** What a function of `inspect.sh` printed. */
export class Report {
  constructor(
    private readonly pairs: [key: string, value: string][],
    /** It passed the output limit, so its end is missing. */
    readonly cut = false,
  ) {}

  all(key: string): string[] {
    return this.pairs.flatMap(([name, value]) => (name === key ? [value] : []));
  }

  one(key: string): string | undefined {
    return this.pairs.find(([name]) => name === key)?.[1];
  }
}

export async function inspect(host: HostReader, path: string, call: Command): Promise<Report> {
  const { stdout, stderr, cut } = await host.lookInto(path, pathScript(source, call), await host.store());
  const fields = stdout.toString().split("\0").slice(0, -1);
  const pairs = fields.flatMap((value, at): [string, string][] =>
    at % 2 ? [[fields[at - 1] ?? "", value]] : [],
  );
  const report = new Report(pairs, cut.includes("stdout"));
  if (report.cut || report.one("end") !== undefined) return report;
  throw new TaskFailure(`cannot look into ${path}: ${stderr.toString().trim() || "the host gave no answer"}`);
}

/** Splits a value at its first space. */
export function firstWord(value: string): [word: string, rest: string] {
  const at = value.indexOf(" ");
  return [value.slice(0, at), value.slice(at + 1)];
}

/** The processes that have something open, with the first such path of each. */
export function holdersIn(report: Report, deleted: boolean): Map<number, string> {
  const holders = new Map<number, string>();
  for (const [link, target] of report.all("open").map(firstWord)) {
    const pid = Number(link.split("/")[2]);
    const path = target.replace(/ \(deleted\)$/, "");
    if ((path !== target) === deleted && !holders.has(pid)) holders.set(pid, path);
  }
  return holders;
}

const MOST_SHOWN = 5;

/** The first few of a list that may be long. */
export function firstFew(items: string[], separator = ", "): string {
  const more = items.length > MOST_SHOWN ? [`and ${items.length - MOST_SHOWN} more`] : [];
  return [...items.slice(0, MOST_SHOWN), ...more].join(separator);
}
