import * as z from "zod";
import { type Command, sh } from "../../base/shell.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { Pod } from "../kubernetes/pods/pod.ts";

const position = z.number().nullish();

/** What a member says of itself, at `/patroni`. */
const selfSchema = z.object({
  state: z.string(),
  role: z.string(),
  timeline: z.number().nullish(),
  database_system_identifier: z.string().optional(),
  pause: z.boolean().optional(),
  xlog: z
    .object({
      location: position,
      received_location: position,
      replayed_location: position,
      paused: z.boolean().nullish(),
    })
    .default({}),
  replication: z.array(z.object({ application_name: z.string(), state: z.string().nullish() })).default([]),
  patroni: z.object({ scope: z.string() }),
});

/** What it says of its cluster, at `/cluster`. */
const viewSchema = z.object({ members: z.array(z.object({ name: z.string(), role: z.string() })) });

export type Answer = z.infer<typeof selfSchema> & z.infer<typeof viewSchema>;

export const scopeOf = ({ labels }: Pod) => labels["cluster-name"] ?? labels.version ?? "";

/** Patroni notes its URL on its pod. The address in it may be that of an earlier start. */
export function urlOf({ address, annotations }: Pod): string {
  const noted = parseJson(z.object({ api_url: z.string() }), annotations.status ?? "")?.api_url ?? "";
  const [, scheme = "http", port = "8008"] = /^(https?):\/\/.*:(\d+)\//.exec(noted) ?? [];
  return `${scheme}://${address}:${port}`;
}

/** A member's certificate does not name its pod's address. Nothing secret is sent. */
export const CURL = sh`curl -q -sgkN --noproxy '*' --connect-timeout 1 -m 3`;

const looksLikeLeader = ({ labels }: Pod) => ["master", "primary"].includes(labels["spilo-role"] ?? "");

/** Leaders are asked first, so that what they write meanwhile does not count as lag. */
export function askScript(pods: Pod[]): Command {
  const urls = pods
    .filter(({ down }) => !down)
    .toSorted((one, other) => +looksLikeLeader(other) - +looksLikeLeader(one))
    .flatMap((pod) => [`${urlOf(pod)}/patroni`, `${urlOf(pod)}/cluster`]);
  return sh`command -v curl >/dev/null || { echo 'error: it has no curl'; exit 1; }
${CURL} -w ${"\\t%{url_effective}\\n"} ${urls}`;
}

/** Undefined unless both answers are there, and are of this pod's cluster. */
export function answerOf(pod: Pod, lines: string[]): Answer | undefined {
  const at = (path: string) =>
    lines.find((line) => line.endsWith(`\t${urlOf(pod)}/${path}`))?.split("\t")[0] ?? "";
  const [self, view] = [parseJson(selfSchema, at("patroni")), parseJson(viewSchema, at("cluster"))];
  return !pod.down && self?.patroni.scope === scopeOf(pod) && view ? { ...self, ...view } : undefined;
}
