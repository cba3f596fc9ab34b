import { getOrCreate } from "../../base/get-or-create.ts";
import { variablesOf } from "../../inventory/membership.ts";
import { holdsTemplate } from "../../playbook/lint/templates.ts";
import {
  type Layer,
  type VariablesRead,
  variablesRead,
  variablesSetBy,
} from "../../playbook/variable-flow.ts";
import type { LoggedStep } from "../play/batch.ts";
import type { Site } from "../variables/site.ts";

/** One logged step on one of its hosts. */
export interface HostStep {
  readonly logged: LoggedStep;
  readonly host: string;
  /** The step's place in the log. */
  readonly index: number;
}

/** A value that is looked for among a host's variables, or with no host among those of all. */
export interface Need {
  readonly read: VariablesRead;
  readonly host?: string;
}

function namesSetBy({ logged, host }: HostStep): { surely: string[]; maybe: string[] } {
  const outcome = logged.outcomes.get(host);
  const surely = [...(outcome?.facts.keys() ?? []), ...(outcome?.vars.keys() ?? [])].map(String);
  // A `set_fact` that was skipped may not be skipped again.
  return { surely, maybe: [...surely, ...variablesSetBy(logged.step.task).map(String)] };
}

/** Which steps gave their values to which, by the variables that they set and read. */
export class DataFlow {
  readonly all: HostStep[];
  private readonly reads = new Map<LoggedStep, VariablesRead>();

  constructor(
    private readonly site: Site,
    steps: readonly LoggedStep[],
  ) {
    this.all = steps.flatMap((logged, index) =>
      [...logged.outcomes.keys()].map((host) => ({ logged, host, index })),
    );
  }

  /** The steps whose values these steps or needs use, directly or through other steps. */
  sourcesOf(users: ReadonlySet<HostStep>, needs: Need[] = []): Set<HostStep> {
    const sources = new Set<HostStep>();
    // By host: what later steps read, each with the last step that does and its place in `all`.
    const open = new Map<string | undefined, { read: VariablesRead; index: number; place: number }[]>();
    const known = new Map<string | undefined, Set<VariablesRead>>();
    // By host and name: the place of the next step that sets it again.
    const setAt = new Map<string, number>();
    const need = ({ read, host }: Need, index: number, place: number) => {
      if (known.get(host)?.has(read)) return;
      known.set(host, (known.get(host) ?? new Set<VariablesRead>()).add(read));
      getOrCreate(open, host, () => []).push({ read, index, place });
    };
    for (const one of needs) need(one, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY);
    for (const [place, one] of [...this.all.entries()].reverse()) {
      const { surely, maybe } = namesSetBy(one);
      // The nearest reader is the likeliest.
      const isRead = (name: string, host: string | undefined, until = Number.POSITIVE_INFINITY) =>
        open
          .get(host)
          ?.findLast((later) => later.index > one.index && later.place <= until && later.read.has(name));
      const isUsed = maybe.some(
        (name) => isRead(name, one.host, setAt.get(`${one.host} ${name}`)) ?? isRead(name, undefined),
      );
      for (const name of surely) setAt.set(`${one.host} ${name}`, place);
      if (isUsed) sources.add(one);
      if (isUsed || users.has(one)) need(this.needOf(one), one.index, place);
    }
    return sources;
  }

  /** Adds the later steps that use the values of these, as far as `mayJoin` lets them. */
  addUsers(steps: Set<HostStep>, mayJoin: (step: HostStep) => boolean): void {
    const changed = new Map<string | undefined, Set<string>>();
    const namesOn = (host?: string) => {
      const names = changed.get(host) ?? new Set<string>();
      changed.set(host, names);
      return names;
    };
    for (const one of this.all) {
      if (namesOn().size > 0 && !steps.has(one) && mayJoin(one)) {
        const { read, host } = this.needOf(one);
        if ([...namesOn(host)].some((name) => read.has(name))) steps.add(one);
      }
      const { surely, maybe } = namesSetBy(one);
      if (!steps.has(one)) for (const name of surely) namesOn(one.host).delete(name);
      else for (const name of maybe) for (const host of [one.host, undefined]) namesOn(host).add(name);
    }
  }

  private needOf({ logged, host }: HostStep): Need {
    const { site } = this;
    const { batch, step, includes } = logged;
    const analyse = (...layers: Layer[]) =>
      variablesRead(batch.play, [...includes, step.task], [site.extraVars, ...layers]);
    const common = this.reads.get(logged) ?? analyse();
    this.reads.set(logged, common);
    // Few hosts have templates of their own that matter, so the others share one analysis.
    const own = [site.memory(host).vars, variablesOf(site.inventory, host)];
    const differs = own.some((layer) =>
      [...layer].some(([name, value]) => common.spells(String(name)) && holdsTemplate(value)),
    );
    const read = differs ? analyse(...own) : common;
    return { read, host: read.acrossHosts ? undefined : host };
  }
}
