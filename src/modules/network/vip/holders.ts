import * as z from "zod";
import { toJson } from "../../../base/values/value.ts";
import { field, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { type Survey, surveyShape } from "./survey.ts";
import { judge, type Member, runs, serves, sparingOtherAddresses, type Verdict } from "./verdict.ts";

/** The hosts are not read at one instant, and a service may be in the middle of a restart. */
const GLANCE_SECONDS = 2;

const parsed = <T>(type: "list" | "mapping", help: string, expected: string, shape: z.ZodType<T>) =>
  field(type, help, expected, (value) => shape.safeParse(toJson(value)).data);

export function verdictsOf(surveys: Record<string, Survey>, groups: string[][], keep: string[]): Verdict[] {
  const members: Member[] = Object.entries(surveys).flatMap(([name, { addresses, ...host }]) =>
    addresses.map((share) => ({ name, ...host, ...share })),
  );
  const macs = Object.values(surveys).flatMap((survey) => survey.macs);
  const verdicts = [...new Set(members.map(({ address }) => address))].map((address) => {
    const own = members.filter((one) => one.address === address);
    const peers = groups.filter((group) => own.some(({ name }) => group.includes(name))).flat();
    const unseen = [...new Set(peers)].filter((name) => !(name in surveys));
    return judge(own, unseen, macs, keep);
  });
  return sparingOtherAddresses(verdicts);
}

const takeoverOf = ({ members }: Verdict) => Math.max(...members.map(({ takeover }) => takeover));

/** How long keepalived may need to mend it by itself. */
function patienceOf(verdict: Verdict): number {
  const { fault, holders, members } = verdict;
  if (!fault) return 0;
  return members.some(runs) && !holders.some(runs) ? takeoverOf(verdict) : GLANCE_SECONDS;
}

function resultFor(name: string, all: Verdict[]) {
  const own = (members: Member[]) => members.find((one) => one.name === name);
  const verdicts = all.filter(({ members }) => own(members));
  const mendable = all.filter(({ obstacle }) => !obstacle);
  const givenUp = mendable.filter(({ extra }) => own(extra));
  const shares = verdicts.flatMap(({ members }) => own(members) ?? []);
  return {
    addresses: verdicts.map(({ address, holders, unseen }) => ({
      address,
      holders: holders.map((one) => one.name),
      unseen,
      port: holders[0]?.port ?? null,
      url: holders[0]?.url ?? null,
    })),
    faults: verdicts.flatMap(({ fault }) => fault ?? []),
    obstacles: verdicts.flatMap(({ fault, obstacle }) => (obstacle ? `${fault}. ${obstacle}.` : [])),
    remarks: verdicts.flatMap(({ address, remark, unseen }) => {
      if (remark || unseen.length === 0) return remark ?? [];
      return `${unseen.join(", ")} may hold ${address} too, and could not be looked at.`;
    }),
    start_haproxy: mendable.some(({ startHaproxy }) => own(startHaproxy)),
    start_keepalived: mendable.some(({ startKeepalived }) => own(startKeepalived)),
    give_up: Object.fromEntries(givenUp.map(({ address, keeper }) => [address, keeper?.mac])),
    rejoin:
      givenUp.length > 0 &&
      shares.every((one) => one.keepalived === "stopped" && serves(one)) &&
      verdicts.every(({ holders, extra }) => !own(holders) || own(extra)),
    calm: all.every(({ fault }) => !fault),
    moving: mendable.some(({ startKeepalived, extra }) => startKeepalived.length + extra.length > 0),
    patience: Math.max(0, ...all.map(patienceOf)),
    takeover: Math.max(0, ...all.map(takeoverOf)),
  };
}

export const vipHolders = defineModule({
  name: "vip_holders",
  summary:
    "Says who holds each virtual IP, and this host's next step towards one holder with a live HAProxy.",
  notes: `Of several holders it keeps one whose keepalived runs, whose HAProxy is live, whose router ID most members \
share, and whose priority is highest, in that order. Returns:

| Field | Meaning |
|---|---|
| \`addresses\` | This host's, each with \`address\`, \`holders\`, \`unseen\` (hosts of its groups with no result), \`port\` and \`url\` |
| \`faults\`, \`obstacles\`, \`remarks\` | Sentences: what is wrong with them, why no step mends that, and what is only odd |
| \`start_haproxy\`, \`start_keepalived\` | Whether this host should |
| \`give_up\`, \`rejoin\` | Its \`kept_by\` for [\`vip_release\`](#vip_release); whether its keepalived should start after that |
| \`calm\`, \`moving\` | Whether no address of any host has a fault; whether any host should start keepalived or give one up |
| \`patience\`, \`takeover\` | The seconds in which the faults may pass by themselves, and in which any address moves |`,
  example: `vip_holders:
  hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'vrrp'))) }}"
  groups: ["{{ groups.masters }}"]
register: vips`,
  fields: {
    hosts: parsed(
      "mapping",
      "Each host's result of `keepalived_status`, by name.",
      "a mapping of results of keepalived_status",
      z.record(z.string(), surveyShape),
    ),
    groups: parsed(
      "list",
      "Lists of hosts that may share an address.",
      "a list of lists of names",
      z.array(z.array(z.string())),
    ).default([]),
    keep: textList("The holders to keep, in place of the best.").default([]),
  },
  effect: "none",
  inspect: async (_, { hostName }) => hostName,
  plan: ({ hosts, groups, keep }, name) => ({ result: resultFor(name, verdictsOf(hosts, groups, keep)) }),
});
