import { TaskFailure } from "../../../base/errors/task-failure.ts";

/** Ansible's, so that either tool finds the other's jobs. */
export const HEADING = "#Ansible: ";

export const jobNames = (lines: string[]) =>
  lines.flatMap((line) => (line.startsWith(HEADING) ? line.slice(HEADING.length) : []));

export const variableNames = (lines: string[]) =>
  lines.flatMap((line) => (/^\S+=/.test(line) ? line.split("=", 1) : []));

/** For each line, whether it is of the entry whose mark is a job's heading, or a variable's `NAME=`. */
export function marked(lines: string[], mark: string): boolean[] {
  if (!mark.startsWith(HEADING)) return lines.map((line) => line.startsWith(mark));
  return lines.map((line, at) => line === mark || lines[at - 1] === mark);
}

export function withoutEntry(lines: string[], mark: string): string[] {
  const isEntry = marked(lines, mark);
  return lines.filter((_, at) => !isEntry[at]);
}

/** A line that is the same job, and has no name, gets this one. */
export function withJob(lines: string[], heading: string, job: string): string[] {
  if (lines.includes(heading)) {
    return lines.flatMap((line, at) =>
      line === heading ? [heading, job] : lines[at - 1] === heading ? [] : line,
    );
  }
  const same = lines.findIndex((line, at) => line === job && !lines[at - 1]?.startsWith(HEADING));
  return same < 0 ? [...lines, heading, job] : lines.toSpliced(same, 0, heading);
}

export function withVariable(
  lines: string[],
  mark: string,
  value: string,
  { insertafter, insertbefore }: { insertafter?: string; insertbefore?: string },
): string[] {
  const assignment = `${mark}"${value}"`;
  if (lines.some((line) => line.startsWith(mark)))
    return lines.map((line) => (line.startsWith(mark) ? assignment : line));
  const neighbour = insertafter || insertbefore;
  const at = neighbour ? lines.findIndex((line) => line.startsWith(`${neighbour}=`)) : 0;
  if (at < 0) throw new TaskFailure(`the crontab has no variable named ${neighbour}`);
  return lines.toSpliced(insertafter ? at + 1 : at, 0, assignment);
}
