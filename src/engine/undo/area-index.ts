import { traitsOf } from "../../changes/change.ts";
import { type Area, hostPlacesOf, placesOf } from "../../journal/history/footprint.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { isAtOrBelow, PathNames, type RealPath } from "./real-paths.ts";

type Kind = "subject" | "program";

/** Names the changes to one thing in one place. */
export const keyOf = (kind: Kind, name: string, place: string) => `${kind}\0${name}\0${place}`;

/** The changes that are looked for, by `keyOf`, and the areas that have any of them. */
export interface Search {
  keys: Set<string>;
  areas: Set<Area>;
}

type Keys<Key> = Pick<ReadonlySet<Key>, "size" | "has"> & { keys(): Iterable<Key> };

/** Takes as long as the smaller of the two. */
export function common<Key>(one: Keys<Key> | undefined, other: Keys<Key> | undefined): Key[] {
  if (!one || !other) return [];
  return one.size > other.size ? common(other, one) : [...one.keys()].filter((key) => other.has(key));
}

function nameOf({ change }: ChangeRecord): string {
  const { path, subject } = traitsOf(change);
  return path ?? subject;
}

/** What several hosts can reach is looked for as that very thing, through any of them. */
export const placesToSearch = (record: ChangeRecord) =>
  traitsOf(record.change).identity === undefined ? hostPlacesOf(record) : placesOf(record).slice(-1);

function areasBy(areas: Area[], namesIn: (area: Area) => string[]): Map<string, Set<Area>> {
  const found = new Map<string, Set<Area>>();
  for (const area of areas)
    for (const name of namesIn(area)) found.set(name, (found.get(name) ?? new Set()).add(area));
  return found;
}

/** Finds, in other runs' footprints, what may bear on a change of this run. */
export class AreaIndex {
  private readonly byPlace: Map<string, Set<Area>>;
  private readonly byName: Record<Kind, Map<string, Set<Area>>>;
  private readonly paths: Set<string>;
  private readonly names: PathNames;

  constructor(given: Area[]) {
    const areas = [...new Set(given)];
    this.byPlace = areasBy(areas, ({ places }) => places);
    this.byName = {
      subject: areasBy(areas, ({ paths, subjects }) => [...paths, ...subjects]),
      program: areasBy(areas, ({ programs }) => programs),
    };
    this.paths = new Set(areas.flatMap(({ paths }) => paths));
    this.names = new PathNames(this.byName.subject.keys());
  }

  /** The areas that have the place of any of these changes. */
  around(records: ChangeRecord[]): Set<Area> {
    const places = new Set(records.flatMap(placesToSearch));
    return new Set([...places].flatMap((place) => [...(this.byPlace.get(place) ?? [])]));
  }

  /** The paths that were changed on the same host, and that by their names could hold this one or be below it. */
  pathsLike(record: ChangeRecord): string[] {
    const places = placesToSearch(record);
    return this.names
      .like(nameOf(record))
      .filter((path) => this.paths.has(path) && this.search("subject", [path], places).areas.size > 0);
  }

  /** For the changes to the same thing, and to those above and below it. */
  near(record: ChangeRecord, real: RealPath): Search {
    const spellings = (name: string) => [...new Set([name, real(name)])];
    const ours = spellings(nameOf(record));
    const isNear = (name: string) =>
      spellings(name).some((one) => ours.some((own) => isAtOrBelow(one, own) || isAtOrBelow(own, one)));
    const names = [...new Set(ours.flatMap((own) => this.names.like(own)))].filter(isNear);
    return this.search("subject", names, placesToSearch(record));
  }

  /** One for each program that was loaded on the change's host. */
  programs(record: ChangeRecord): Search[] {
    const programs = new Set([...this.around([record])].flatMap(({ programs }) => programs));
    return [...programs].map((program) => this.search("program", [program], placesToSearch(record)));
  }

  private search(kind: Kind, names: string[], places: string[]): Search {
    const search: Search = { keys: new Set(), areas: new Set() };
    for (const name of names) {
      for (const place of places) {
        const areas = common(this.byName[kind].get(name), this.byPlace.get(place));
        if (areas.length > 0) search.keys.add(keyOf(kind, name, place));
        for (const area of areas) search.areas.add(area);
      }
    }
    return search;
  }
}
