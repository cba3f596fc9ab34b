import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { unknownName } from "../stat-rows.ts";
import { parseConfig, type Section, sectionsNamed, titleOf } from "./parse.ts";
import {
  bindSlots,
  type Slot,
  type Splice,
  sectionSlot,
  serverLines,
  serverName,
  serverSlots,
} from "./slots.ts";

export interface Wish {
  path: string;
  section: string;
  server?: string;
  bind?: string;
  setting: string;
  value?: string;
  raise_only: boolean;
}

export interface Edit {
  content: Buffer;
  /** What was in effect, by section or server. */
  before: Record<string, string | null>;
  /** The lowest of those as a number, times in milliseconds. Null if none of them is a limit. */
  lowest: number | null;
}

const MILLISECONDS = { us: 0.001, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The settings that limit nothing when they are 0 or unset. */
function isOptionalLimit({ server, setting }: Wish): boolean {
  return (server === undefined ? /^timeout (client|server|connect)$/ : /^max(conn|queue)$/).test(setting);
}

/** NaN for what is neither a number nor a time. */
function magnitude(value: string | undefined, wish: Wish): number {
  if (value === undefined) return isOptionalLimit(wish) ? Infinity : -Infinity;
  const match = /^(\d+)(us|ms|s|m|h|d)?$/.exec(value);
  const size = Number(match?.[1]) * MILLISECONDS[(match?.[2] ?? "ms") as keyof typeof MILLISECONDS];
  return size === 0 && isOptionalLimit(wish) ? Infinity : size;
}

function findSlots(file: string, wish: Wish, earlier: Section[]): Slot[] {
  const { path, section: title, server, bind, setting, value } = wish;
  const all = parseConfig(file, earlier);
  const sections = sectionsNamed(all, title);
  if (sections.length === 0) throw unknownName(`${path} has no section`, title, all.map(titleOf));
  const lineBreak = /\r?\n/.exec(file)?.[0] ?? "\n";
  if (bind !== undefined) {
    const binds = (address: string) =>
      sections.flatMap((section) => bindSlots(section, address, setting, value !== undefined));
    if (binds(bind).length > 0) return binds(bind);
    const known = binds("*").map(({ owner }) => owner.slice("bind ".length));
    throw unknownName(`${title} in ${path} has no bind`, bind, known);
  }
  if (server === undefined) return sections.map((section) => sectionSlot(section, setting, lineBreak));
  const slots = sections.flatMap((section) => serverSlots(section, server, setting, value !== undefined));
  if (slots.length > 0) return slots;
  throw unknownName(
    `${title} in ${path} has no server`,
    server,
    sections.flatMap(serverLines).map(serverName),
  );
}

function needsWriting(slot: Slot, wish: Wish): boolean {
  const { path, setting, value = "" } = wish;
  const doubtful = slot.lines.find((line) => line.conditional);
  if (doubtful) {
    throw new TaskFailure(
      `${path}:${doubtful.number}: ${setting} of ${slot.owner} depends on an .if block; edit it by hand`,
    );
  }
  if (!wish.raise_only) return slot.value !== value;
  const [now, wanted] = [magnitude(slot.value, wish), magnitude(value, wish)];
  if (Number.isNaN(wanted)) throw new TaskFailure(`raise_only takes a number or a time, not "${value}"`);
  if (Number.isNaN(now)) {
    const place = `${path}:${slot.lines.at(-1)?.number}`;
    throw new TaskFailure(
      `${place}: cannot tell whether ${setting} ${slot.value} is below ${value}; edit it by hand`,
    );
  }
  return now < wanted;
}

function spliced(file: string, splices: Splice[]): string {
  // Servers that share a `default-server` line each ask for the same splice.
  const distinct = [...new Map(splices.map((splice) => [splice.start, splice])).values()];
  distinct.sort((a, b) => a.start - b.start);
  const pieces = distinct.map(({ start, text }, at) => file.slice(distinct[at - 1]?.end ?? 0, start) + text);
  return pieces.join("") + file.slice(distinct.at(-1)?.end ?? 0);
}

/** Makes a value the one in effect, and keeps every other byte. `earlier` is from the files before this one. */
export function editConfig(content: Buffer, wish: Wish, earlier: Section[] = []): Edit {
  const file = content.toString("latin1");
  const slots = findSlots(file, wish, earlier);
  const splices = slots
    .filter((slot) => needsWriting(slot, wish))
    .map((slot) => slot.write(wish.value ?? ""));
  const sizes = slots.map((slot) => magnitude(slot.value, wish)).filter(Number.isFinite);
  return {
    content: Buffer.from(spliced(file, splices), "latin1"),
    before: Object.fromEntries(slots.map((slot) => [slot.owner, slot.value ?? null])),
    lowest: sizes.length > 0 ? sizes.reduce((a, b) => Math.min(a, b)) : null,
  };
}
