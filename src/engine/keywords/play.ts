import { Refusal } from "../../base/errors/problem.ts";
import { oneOf, textList } from "../../modules/fields.ts";
import { subsetsFor } from "../../modules/system/facts/names.ts";
import { ORDERS, type Play } from "../../playbook/model.ts";
import { render, renderDeep, toText } from "../../template/index.ts";
import { hostErrorOf } from "../host-error.ts";
import type { Site } from "../variables/site.ts";
import { Variables } from "../variables/variables.ts";
import { countFrom, countOf, flagOf, reader, secondsOf, textOf } from "./values.ts";

export interface PlayKeywords {
  /** The sizes of its batches, of which the last repeats. Empty for all hosts at once. */
  readonly serial: readonly number[];
  readonly maxFailPercentage?: number;
  readonly anyErrorsFatal: boolean;
  /** For how many seconds its changes should stay. */
  readonly temporary?: number;
  readonly gatherFacts: boolean;
  readonly subsets: ReadonlySet<string>;
  readonly factPath?: string;
  readonly forceHandlers: boolean;
  readonly order: (typeof ORDERS)[number];
}

const orderOf = reader(oneOf(ORDERS, ""));
const subsetsOf = reader(textList(""));

/** A play's keywords take the variables of its first host. */
export const playScope = (site: Site, play: Play, hosts: string[]) =>
  new Variables(site, hosts[0] ?? "localhost", { play, allHosts: hosts });

/** Undefined for an empty list, which is a template's way to say that there is nothing to do. */
export function patternOf(play: Play, scope: Variables): string | undefined {
  const value = render(play.hosts, scope);
  if (!Array.isArray(value)) return toText(value);
  return value.length > 0 ? value.map(toText).join(",") : undefined;
}

function serialOf(play: Play, scope: Variables, hosts: number): number[] {
  return play.serial
    .flatMap((written) => renderDeep(written, scope))
    .map((size) => {
      const percent = /^(\d+(?:\.\d+)?)%$/.exec(toText(size));
      const count = percent
        ? Math.max(1, Math.floor((hosts * Number(percent[1])) / 100))
        : countOf("serial", size, scope);
      return count !== undefined && count > 0 ? count : hosts;
    });
}

/** Throws a `Refusal` with the play's place if a keyword has a bad value. */
export function playKeywords(play: Play, scope: Variables, hosts: number): PlayKeywords {
  try {
    countFrom(0, "gather_timeout", play.gatherTimeout, scope);
    return {
      subsets: subsetsFor(
        play.gatherSubset.flatMap((written) => subsetsOf("gather_subset", written, scope) ?? []),
      ),
      factPath: textOf("fact_path", play.factPath, scope),
      forceHandlers: flagOf("force_handlers", play.forceHandlers, scope) === true,
      order: orderOf("order", play.order, scope) ?? "inventory",
      serial: serialOf(play, scope, hosts),
      maxFailPercentage: countOf("max_fail_percentage", play.maxFailPercentage, scope),
      anyErrorsFatal: flagOf("any_errors_fatal", play.anyErrorsFatal, scope) === true,
      temporary: secondsOf("temporary's for", play.temporary?.for, scope),
      gatherFacts: flagOf("gather_facts", play.gatherFacts, scope) !== false,
    };
  } catch (error) {
    const { message, hint } = hostErrorOf(error);
    throw new Refusal({ message, hint, place: play.place });
  }
}
