/** What matters of chrony's configuration. */
export interface Config {
  /** Each as a `server` or `pool` line that takes one sample. */
  sources: { name: string; isPeer: boolean; directive: string }[];
  /** The lines that a query of those sources needs too. */
  access: string[];
  hasRefclock: boolean;
  hasLocal: boolean;
  /** Steps an offset above the threshold during the first `updates`, or always if that is negative. */
  makestep?: { threshold: number; updates: number };
  /** The threshold of `initstepslew`. */
  firstStep?: number;
}

const KEPT_OPTIONS = /(?<= )(?:(?:key|port|ntsport|certset|version|offset) \S+|nts)(?= |$)/g;

/** From what `chronyd -p` prints, which has no comments and no includes. */
export function parseConfig(printed: string): Config {
  const lines = printed.split("\n").map((line) => line.trim().split(/\s+/));
  const all = (key: string) =>
    lines.filter(([first]) => first?.toLowerCase() === key).map((line) => line.slice(1));
  const source = (key: string, [name = "", ...options]: string[]) => {
    const kept = ` ${options.join(" ")}`.match(KEPT_OPTIONS) ?? [];
    const directive = [key === "pool" ? key : "server", name, "iburst maxsamples 1", ...kept].join(" ");
    return { name, isPeer: key === "peer", directive };
  };
  const [threshold, updates] = all("makestep").at(-1) ?? [];
  const [firstStep, ...firstSources] = all("initstepslew").at(-1) ?? [];
  const sources = [
    ...["server", "pool", "peer"].flatMap((key) => all(key).map((words) => source(key, words))),
    // These are followed only at the start, so like peers they do not make a host a client.
    ...firstSources.map((name) => source("peer", [name])),
  ];
  return {
    sources: sources.filter((one, index) => sources.findIndex(({ name }) => name === one.name) === index),
    access: ["user", "keyfile", "ntstrustedcerts", "bindacqaddress"].flatMap((key) =>
      all(key).map((words) => [key, ...words].join(" ")),
    ),
    hasRefclock: all("refclock").length > 0,
    hasLocal: all("local").length > 0,
    makestep: Number(updates) ? { threshold: Number(threshold), updates: Number(updates) } : undefined,
    firstStep: firstStep === undefined ? undefined : Number(firstStep),
  };
}
