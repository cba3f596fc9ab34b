import * as z from "zod";
import { REQUEST_STAGES } from "../../base/request-stages.ts";
import { toJson } from "../../base/values/value.ts";
import type { Site } from "../../engine/variables/site.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { howToMap } from "../../inventory/roles.ts";
import type { ApiCheck, ApiRequest, Check, Gap } from "../../journal/diagnosis.ts";

const resultSchema = z.object({
  present: z.boolean(),
  failed: z.boolean(),
  kubeconfig: z.string(),
  server: z.string(),
  stopped_at: z.enum(REQUEST_STAGES).nullable(),
  cause: z.string(),
});

const KUBERNETES_GROUP = /k[038]s|kube|rke\d|openshift|(^|[-_])(ocp|okd|rke)|control[-_]?plane/i;

const mastersOf = ({ groups }: Inventory) => groups.get("masters") ?? [];

/** What api-request.yaml registered on each host that it came to. */
function resultsOf(site: Site) {
  return [...site.inventory.hosts.keys()].flatMap((host) => {
    const registered = site.memory(host).facts.get("api_request_result");
    const { data } = resultSchema.safeParse(registered instanceof Map ? toJson(registered) : undefined);
    return data ? { host, ...data } : [];
  });
}

/** Undefined if the site has no Kubernetes. */
export function apiCheckOf(check: Check, site: Site): ApiCheck | undefined {
  const results = resultsOf(site);
  const present = new Set(results.filter(({ present }) => present).map(({ host }) => host));
  // Every host that could be reached has none. The playbooks' checks report the others.
  const unreached = check.gaps.every(({ host, task }) => host && !task);
  if (results.length > 0 && present.size === 0 && unreached) return undefined;
  const requests = results
    .filter(({ present, failed }) => present && !failed)
    .map(({ host, kubeconfig, server, stopped_at: stoppedAt, cause }): ApiRequest => {
      return { host, kubeconfig, server, ...(stoppedAt && { stoppedAt, cause }) };
    });
  const masters = mastersOf(site.inventory);
  const isWorker = (host: string) => masters.length > 0 && !masters.includes(host);
  const bare = results
    .filter(({ host }) => present.size > 0 && !present.has(host) && !isWorker(host))
    .map(({ host }) => ({
      host,
      task: "Make a request",
      message: "this master has no Kubernetes, and others do",
    }));
  // Of hosts that are not known to be masters, no more is asked than that one can make the request.
  const gaps =
    masters.length > 0
      ? [...check.gaps, ...bare]
      : check.gaps.filter(
          ({ host = "", kind }) => requests.length === 0 && (present.has(host) || kind === "deadline"),
        );
  if (requests.length + gaps.length === 0) return undefined;
  const fails = requests.some(({ stoppedAt }) => stoppedAt);
  return { verdict: fails ? "fails" : gaps.length > 0 ? "unchecked" : "works", requests, gaps };
}

/** Says so if the site has Kubernetes, by its hosts or its groups' names, and the inventory names no master. */
export function missingMasters(inventory: Inventory, api: ApiCheck | undefined): Gap[] {
  const named = [...inventory.groups].some(
    ([name, hosts]) => hosts.length > 0 && KUBERNETES_GROUP.test(name),
  );
  const isSeen = api && (api.requests.length > 0 || api.gaps.some(({ host }) => host));
  if (mastersOf(inventory).length > 0 || !(isSeen || named)) return [];
  const message = `This site has Kubernetes, but the inventory has no hosts in the group "masters", so the built-in \
playbooks for it were not tried.`;
  return [{ kind: "group", message, advice: `They need masters and workers: ${howToMap("masters")}.` }];
}
