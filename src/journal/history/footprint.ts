import * as z from "zod";
import { groupBy } from "../../base/group.ts";
import { hiddenIdsIn } from "../../base/secrets.ts";
import { traitsOf } from "../../changes/change.ts";
import { awaitsUndo, type ChangeRecord, logicalTime, type RunState } from "../state.ts";
import type { Overview } from "./overview.ts";

const texts = z.array(z.string());

/** What a run changed, alike in each of these places. */
export const areaSchema = z.object({
  /** As `placesOf` gives them. */
  places: texts,
  paths: texts,
  /** The settings, objects and packages. */
  subjects: texts,
  /** Those that it had read their files. */
  programs: texts,
});

export type Area = z.infer<typeof areaSchema>;

export const footprintSchema = z.object({
  /** Goes up when a footprint comes to hold more, so that the cached ones are worked out again. */
  version: z.literal(1),
  /** In logical time: when its first change was made, and when its last was made or undone. */
  firstAt: z.string(),
  lastAt: z.string(),
  inForce: z.boolean(),
  /** Its changes have numbered placeholders, whose texts are on the hosts. */
  hidesPieces: z.boolean(),
  areas: z.array(areaSchema),
});

/** Where and when a run made changes, so that a rollback reads only the journals that bear on it. */
export type Footprint = z.infer<typeof footprintSchema>;

/** A host is known by its boot, and across boots by its address. */
export const hostPlacesOf = ({ intent: { boot, route } }: ChangeRecord) => [
  `boot ${boot}`,
  `address ${route.address} ${route.port}`,
];

/** Where a change can be met: on its host, and for what several hosts reach, through any of them. */
export function placesOf(record: ChangeRecord): string[] {
  const { identity } = traitsOf(record.change);
  return [...hostPlacesOf(record), ...(identity === undefined ? [] : [`identity ${identity}`])];
}

/** A change, and the name under which an area lists it. */
export interface Mark {
  list: Exclude<keyof Area, "places">;
  name: string;
  record: ChangeRecord;
}

/** The changes that bear on another run's rollback. */
export function marksOf({ changes }: RunState, { ending, undoable }: Overview): Mark[] {
  // A run that ended well, and whose changes cancel out, is in no other's way. It may still have restarted a program.
  const isLasting = ending !== "done" || undoable > 0;
  const marks: Mark[] = [];
  for (const record of changes.values()) {
    if (record.outcome === "not-done") continue;
    const { readable, path, subject, loads } = traitsOf(record.change);
    if (readable && isLasting)
      marks.push({ list: path === undefined ? "subjects" : "paths", name: path ?? subject, record });
    if (loads) marks.push({ list: "programs", name: loads.program, record });
  }
  return marks;
}

export function areasOf(marks: Mark[]): Area[] {
  const placed = marks.flatMap((mark) => placesOf(mark.record).map((place) => ({ place, mark })));
  const areas = new Map<string, Area>();
  for (const [place, here] of groupBy(placed, ({ place }) => place)) {
    const names = (list: Mark["list"]) =>
      [...new Set(here.filter(({ mark }) => mark.list === list).map(({ mark }) => mark.name))].sort();
    const lists = { paths: names("paths"), subjects: names("subjects"), programs: names("programs") };
    const key = JSON.stringify(lists);
    if (!areas.has(key)) areas.set(key, { places: [], ...lists });
    areas.get(key)?.places.push(place);
  }
  return [...areas.values()].map((area) => ({ ...area, places: area.places.sort() }));
}

export function footprintOf(state: RunState, overview: Overview): Footprint {
  const marks = marksOf(state, overview);
  const times = marks
    .flatMap(({ record: { intent, undone } }) => [logicalTime(intent), logicalTime(undone ?? intent)])
    .sort();
  return {
    version: 1,
    firstAt: times[0] ?? "",
    lastAt: times.at(-1) ?? "",
    inForce: marks.some(({ list, record }) => list !== "programs" && awaitsUndo(record)),
    hidesPieces:
      state.stored.length > 0 &&
      marks.some(({ record }) => hiddenIdsIn(JSON.stringify(record.change)).length > 0),
    areas: areasOf(marks),
  };
}
