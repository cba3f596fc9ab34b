import * as z from "zod";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { HttpFailure, send } from "../../base/http.ts";
import { startOf } from "../../base/text/cut.ts";
import { printable } from "../../base/text/printable.ts";
import { parseJson } from "../../base/values/parse.ts";

export interface Alertmanager {
  url: URL;
  seconds: number;
  token?: string;
  authorities?: string;
}

/** All that is taken from an alert. It is only ever compared and shown. */
export interface Alert {
  name: string;
  /** Its `node` or `instance`. */
  place?: string;
  since: string;
}

const MOST_PLACES = 3;

const alertsSchema = z.array(
  z.object({
    labels: z.record(z.string(), z.string()),
    startsAt: z.string(),
    status: z.object({ state: z.string() }),
  }),
);

const forShowing = (text: string) => startOf(printable(text).replace(/\s+/g, " "), 100);

/** Those that are firing, and how many more a silence or an inhibition holds back. */
export async function readAlerts({ url, token, ...rest }: Alertmanager) {
  const address = new URL(url);
  address.pathname = address.pathname.replace(/(\/api\/v2(\/alerts)?)?\/*$/, "/api/v2/alerts");
  const refuse = (cause: string) =>
    new Refusal(
      {
        message: `cannot ask Alertmanager at ${url.host} for its alerts: ${cause}`,
        hint: "no alert was looked at; to check the site without it, run runbook diagnose",
      },
      Exit.failed,
    );
  const headers = { accept: "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const body = await send({ url: address, headers, ...rest }).catch((error: unknown) => {
    throw error instanceof HttpFailure ? refuse(error.message) : error;
  });
  const all = parseJson(alertsSchema, body);
  if (!all) throw refuse("its answer is not Alertmanager's list of alerts");
  const firing = all
    .filter(({ status }) => status.state !== "suppressed")
    .map(({ labels: { alertname = "", node, instance }, startsAt }): Alert => {
      const place = node ?? instance;
      return { name: alertname, place: place && forShowing(place), since: forShowing(startsAt) };
    });
  return { firing, suppressed: all.length - firing.length };
}

/** As a run's reason: `alert KubeNodeNotReady on ncn-w001, since 2026-03-01 10:00 UTC`. */
export function describeAlerts(alerts: Alert[]): string {
  const names = [...new Set(alerts.map(({ name }) => name))].sort();
  const places = [...new Set(alerts.flatMap(({ place }) => place || []))].sort();
  const more = places.length > MOST_PLACES ? ` and ${places.length - MOST_PLACES} more` : "";
  const where = places.length > 0 ? ` on ${places.slice(0, MOST_PLACES).join(", ")}${more}` : "";
  const first = alerts.reduce((least, { since }) => Math.min(least, Date.parse(since)), Infinity);
  const since = Number.isFinite(first)
    ? `, since ${new Date(first).toISOString().slice(0, 16).replace("T", " ")} UTC`
    : "";
  return `${names.length > 1 ? "alerts" : "alert"} ${names.join(", ")}${where}${since}`;
}
