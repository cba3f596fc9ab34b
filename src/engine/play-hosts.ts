import { type Problem, Refusal } from "../base/problem.ts";
import { didYouMean } from "../base/suggest.ts";
import { matchHosts } from "../inventory/pattern.ts";
import type { Play } from "../playbook/model.ts";
import { isTemplate, render, toText } from "../template/index.ts";
import type { Stage } from "./job.ts";
import { troubleOf } from "./trouble.ts";
import { Variables } from "./variables.ts";

/** A play's hosts, before and after `--limit`. Throws a `Refusal` if its pattern names nothing known. */
export function hostsOf({ run, site }: Stage, play: Play): { matched: string[]; hosts: string[] } {
  const { inventory, options } = site;
  let found: ReturnType<typeof matchHosts>;
  try {
    const value = render(play.hosts, new Variables(run, site, "localhost", { play }));
    const pattern = Array.isArray(value) ? value.map(toText).join(",") : toText(value);
    // An empty list is a template's way to say that there is nothing to do.
    found =
      Array.isArray(value) && value.length === 0
        ? { hosts: [], unmatched: [] }
        : matchHosts(inventory, pattern);
  } catch (error) {
    const { kind, message, advice } = troubleOf(run, error);
    if (kind !== "unknown")
      throw new Refusal({ message: `the play's hosts: ${message}`, hint: advice, place: play.place });
    run.notice(`Where "${play.name}" runs ${message}.`);
    return { matched: [], hosts: [] };
  }
  const [unknown] = found.unmatched;
  if (found.hosts.length === 0 && unknown !== undefined)
    throw new Refusal(noMatch(site.inventory, play, unknown));
  const limit = options.limitHosts && new Set(options.limitHosts);
  return { matched: found.hosts, hosts: found.hosts.filter((host) => !limit || limit.has(host)) };
}

function noMatch(
  { groups, hosts, sources }: Stage["site"]["inventory"],
  play: Play,
  pattern: string,
): Problem {
  const known = [...groups.keys()].filter((group) => groups.get(group)?.length).slice(0, 12);
  return {
    message: `"${pattern}" matches no host${sources.length > 0 ? ` in ${sources.join(", ")}` : ", as there is no inventory"}`,
    place: play.place,
    hint:
      didYouMean(pattern, [...groups.keys(), ...hosts.keys()]) ??
      (known.length > 0 ? `its groups are: ${known.join(", ")}` : "give one with -i"),
  };
}

/** Whether a play's hosts follow from what earlier plays find. */
export function choosesLater(play: Play): boolean {
  return (
    isTemplate(play.hosts) &&
    [play.hosts, ...play.vars.values()].some((value) => toText(value).includes("hostvars"))
  );
}

/** Refuses, before any host is contacted, a run that would have no host to work on. */
export function checkHosts(stage: Stage, plays: Play[]): void {
  const known = plays
    .filter((play) => !choosesLater(play))
    .map((play) => ({ play, ...hostsOf(stage, play) }));
  const [first] = known;
  if (!first || known.length < plays.length || known.some(({ hosts }) => hosts.length > 0)) return;
  if (known.every(({ matched }) => matched.length === 0)) {
    throw new Refusal(noMatch(stage.site.inventory, first.play, first.play.hosts));
  }
  const message = `--limit ${stage.site.options.limit} leaves no host for any play`;
  throw new Refusal({ message, hint: `the first play is for ${first.play.hosts}`, place: first.play.place });
}
