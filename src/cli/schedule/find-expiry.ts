import { quote } from "../../base/shell.ts";
import type { Run } from "../../engine/run.ts";
import type { Expiry } from "../../journal/expiry.ts";
import { temporaryFixes } from "../../journal/state.ts";
import { keeperNames } from "../../runs/history/keeper-hosts.ts";
import { type SurveyedSchedule, surveySchedules } from "../../schedule/survey.ts";
import { objectionTo } from "./coverage.ts";
import { askPlaces, type Place } from "./places.ts";
import { type Suggestion, suggestSchedule } from "./suggestion.ts";

const LOGIN_SECONDS = 2;

export interface ExpiryFlags {
  extraVars?: string[];
  /** Ask no keeper. */
  local?: boolean;
}

const isForExpire = ({ schedule, invocation }: SurveyedSchedule) =>
  invocation?.command === "expire" || typeof schedule === "string" || schedule.playbook === undefined;

async function judgeSchedules(place: Place, run: Run) {
  const judged = (await surveySchedules(place.machine)).filter(isForExpire).map(async (one) => ({
    name: one.name,
    machine: place.name,
    scheduler: one.scheduler.name,
    when: typeof one.schedule === "string" ? undefined : one.schedule.when,
    next: one.status.next,
    lastExitCode: one.status.last?.exitCode,
    reason: await objectionTo(one, place, run),
  }));
  return Promise.all(judged);
}

export const fixesOf = ({ state }: Run) => temporaryFixes(state).map(({ name, due }) => ({ name, due }));

/** Looks here and on the keepers for the schedules that will end the run's temporary fixes. */
export async function findExpiry(
  run: Run,
  { extraVars = [], local }: ExpiryFlags,
  stop?: AbortSignal,
): Promise<{ expiry: Expiry; suggestion?: Suggestion }> {
  const { site, access } = run;
  const keepers = local ? undefined : { site, access, loginSeconds: LOGIN_SECONDS };
  const { answers, unasked } = await askPlaces(keepers, (place) => judgeSchedules(place, run), stop);
  if (local) unasked.push(...keeperNames(site).map((machine) => ({ machine, reason: "--local was given" })));
  const all = answers.flatMap(({ answer }) => answer);
  const found = {
    fixes: fixesOf(run),
    schedules: all.filter(({ reason }) => reason === undefined),
    passedOver: all.flatMap(({ reason, ...one }) => (reason === undefined ? [] : { ...one, reason })),
    unasked,
  };
  if (found.schedules.length > 0) return { expiry: { status: "scheduled", ...found } };
  const here = answers.find(({ place }) => place.here)?.place.machine;
  const suggestion = await suggestSchedule(run, extraVars, here);
  const command = ["runbook", ...suggestion.args].map(quote).join(" ");
  const status = unasked.length > 0 ? "unknown" : "none";
  return { expiry: { status, ...found, command, secrets: suggestion.secrets }, suggestion };
}
