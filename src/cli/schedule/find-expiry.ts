import { quote } from "../../base/shell.ts";
import type { Run } from "../../engine/run.ts";
import type { Expiry } from "../../journal/expiry.ts";
import { temporaryFixes } from "../../journal/state.ts";
import type { History, RunSite } from "../../runs/history/history.ts";
import { keeperLogins } from "../../runs/history/keeper-hosts.ts";
import { type SurveyedSchedule, surveySchedules } from "../../schedule/survey.ts";
import { objectionTo } from "./coverage.ts";
import { askPlaces, type Place } from "./places.ts";
import { type Suggestion, type SuggestionFlags, suggestSchedule } from "./suggestion.ts";

const LOGIN_SECONDS = 2;

const isForExpire = ({ schedule, invocation }: SurveyedSchedule) =>
  invocation?.command === "expire" ||
  typeof schedule === "string" ||
  !(schedule.playbook || schedule.respond);

async function judgeSchedules(place: Place, run: Run, at: RunSite) {
  const judged = (await surveySchedules(place.machine)).filter(isForExpire).map(async (one) => ({
    name: one.name,
    machine: place.name,
    scheduler: one.scheduler.name,
    when: typeof one.schedule === "string" ? undefined : one.schedule.when,
    next: one.status.next,
    lastExitCode: one.status.last?.exitCode,
    reason: await objectionTo(one, place, run, at),
  }));
  return Promise.all(judged);
}

export const fixesOf = ({ state }: Run) => temporaryFixes(state).map(({ name, due }) => ({ name, due }));

/** Looks here and on the keepers for the schedules that will end the run's temporary fixes. */
export async function findExpiry(
  run: Run,
  history: History | undefined,
  flags: SuggestionFlags,
  stop?: AbortSignal,
): Promise<{ expiry: Expiry; suggestion?: Suggestion }> {
  const at = (await history?.siteOf(run.id)) ?? { own: run.site, fetched: false };
  const logins = keeperLogins(at.own, at.history?.note.asRoot);
  // A keeper that has been silent all through the run is not waited for again.
  const skipped = flags.local
    ? logins.map(({ route }) => ({ machine: route.name, reason: "--local was given" }))
    : (at.history?.keepers.unasked ?? []).map(({ host, message }) => ({ machine: host, reason: message }));
  const keepers = {
    logins: logins.filter(({ route }) => !skipped.some(({ machine }) => machine === route.name)),
    access: run.access,
    loginSeconds: history?.options.patienceSeconds ?? LOGIN_SECONDS,
  };
  const { answers, unasked } = await askPlaces(keepers, (place) => judgeSchedules(place, run, at), stop);
  unasked.push(...skipped);
  const all = answers.flatMap(({ answer }) => answer);
  const found = {
    fixes: fixesOf(run),
    schedules: all.filter(({ reason }) => reason === undefined),
    passedOver: all.flatMap(({ reason, ...one }) => (reason === undefined ? [] : { ...one, reason })),
    unasked,
  };
  if (found.schedules.length > 0) return { expiry: { status: "scheduled", ...found } };
  const here = answers.find(({ place }) => place.here)?.place.machine;
  const suggestion = await suggestSchedule(run, at, flags, here);
  const command = ["runbook", ...suggestion.args].map(quote).join(" ");
  const status = unasked.length > 0 ? "unknown" : "none";
  return { expiry: { status, ...found, command, secrets: suggestion.secrets }, suggestion };
}
