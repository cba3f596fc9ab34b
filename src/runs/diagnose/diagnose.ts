import { Exit, Refusal } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { NoInventory } from "../../inventory/load.ts";
import type { ApiCheck, Check, Diagnosis } from "../../journal/diagnosis.ts";
import {
  type Candidate,
  type Catalogue,
  isHealthCheck,
  type Unloadable,
} from "../../playbook/diagnose/candidates.ts";
import { apiCheckOf, missingMasters } from "./api-check.ts";
import { causesAmong, causesFirst, possibleCauses } from "./causes.ts";
import type { CheckRunner } from "./check.ts";
import { Survey, type SurveyOptions } from "./survey.ts";

export interface DiagnoseOptions extends SurveyOptions {
  /** The names of the playbooks to try first, the likeliest first. */
  first: string[];
  /** Ends the checks that still run. */
  signal?: AbortSignal;
}

/** Told of each thing as it becomes known. The API's request comes before any check. */
export interface DiagnosisListener {
  api(api: ApiCheck): void;
  /** So many checks have begun. `more` is set for those after the likeliest. */
  round(checks: number, inventory: Inventory, more: boolean): void;
  check(check: Check): void;
}

function unloaded({ name, reason }: Unloadable): Check {
  const gaps = [{ message: `It does not load: ${reason}` }];
  return { playbook: name, verdict: "unchecked", findings: [], gaps, looks: [] };
}

function nothingFits({ sources }: Inventory, misfits: Check[]): Refusal {
  if (sources.length === 0) return new NoInventory();
  const causes = [...groupBy(misfits, ({ gaps }) => gaps[0]?.message)].map(
    ([message, same]) => `${same.map(({ playbook }) => playbook).join(", ")}: ${message}`,
  );
  const advice = misfits.find(({ gaps }) => gaps[0]?.advice)?.gaps[0]?.advice;
  const hint = [...causes, advice].filter(Boolean).join("\n");
  return new Refusal({ message: "there are no hosts to check these playbooks on", hint });
}

function verdictsOf(checks: Check[]): Diagnosis["verdicts"] {
  const verdicts: Diagnosis["verdicts"] = {
    confirmed: [],
    unchecked: [],
    "ruled-out": [],
    "not-applicable": [],
  };
  for (const { verdict, playbook } of checks) verdicts[verdict].push(playbook);
  return verdicts;
}

/** Makes a request to the API and runs the playbooks' checks. If one of the likeliest is confirmed, of the rest only its causes are tried. */
export async function diagnose(
  runner: CheckRunner,
  { candidates, unloadable, request }: Catalogue,
  options: DiagnoseOptions,
  listener: DiagnosisListener,
): Promise<{ diagnosis: Omit<Diagnosis, "next">; checks: Check[] }> {
  const alike = options.first.flatMap((name) => candidates.filter(({ playbook }) => playbook.name === name));
  const rest = candidates.filter((candidate) => isHealthCheck(candidate) && !alike.includes(candidate));
  const survey = await Survey.of(runner, [request, ...alike, ...rest], options);
  const { inventory } = survey;
  const fits = (candidate: Candidate) => !survey.checkerOf(candidate).misfit;
  if (![...alike, ...rest].some(fits) && unloadable.length === 0) {
    const misfits = [...alike, ...rest].flatMap((candidate) => survey.checkerOf(candidate).misfit ?? []);
    throw nothingFits(inventory, misfits);
  }

  const askApi = async () => {
    const api = apiCheckOf(await survey.check(request), survey.checkerOf(request).site);
    if (api) listener.api(api);
    return api;
  };
  /** Starts the checks at once, and tells of each as it ends, but not before `first` is told. */
  const round = (chosen: Candidate[], first?: Promise<unknown>, more = false) => {
    const opened = Promise.resolve(first).then(() =>
      listener.round(chosen.filter(fits).length, inventory, more),
    );
    return Promise.all(
      chosen.map(async (candidate) => {
        const [check] = await Promise.all([survey.check(candidate), opened]);
        listener.check(check);
        return check;
      }),
    );
  };
  const { api, checks, untried } = await survey.during(options.signal, async () => {
    const asked = askApi();
    const [first, second] = alike.length > 0 ? [alike, rest] : [rest, []];
    const [api, checks] = await Promise.all([asked, round(first, asked)]);
    let untried = second;
    while (!survey.interrupted) {
      const isFound = checks.some(({ verdict }) => verdict === "confirmed");
      const next = isFound
        ? possibleCauses(checks, candidates).filter((one) => untried.includes(one))
        : untried;
      if (next.length === 0) break;
      checks.push(...(await round(next, undefined, true)));
      untried = untried.filter((one) => !next.includes(one));
    }
    return { api, checks, untried: untried.filter(fits) };
  });
  const broken = unloadable.map(unloaded);
  for (const check of broken) listener.check(check);

  const verdicts = verdictsOf([...checks, ...broken]);
  const causes = causesAmong(checks, candidates);
  verdicts.confirmed = causesFirst(verdicts.confirmed, causes);
  const gaps = missingMasters(inventory, api);
  const open = verdicts.confirmed.length + verdicts.unchecked.length + gaps.length > 0;
  const clear = !open && (!api || api.verdict === "works");
  const diagnosis: Omit<Diagnosis, "next"> = {
    exitCode: survey.interrupted ? Exit.interrupted : clear ? Exit.done : Exit.failed,
    verdicts,
    causes,
    untried: untried.map(({ playbook }) => playbook.name),
    api,
    gaps,
    outsideLimit: [...new Set(checks.flatMap(({ outsideLimit = [] }) => outsideLimit))],
  };
  return { diagnosis, checks };
}
