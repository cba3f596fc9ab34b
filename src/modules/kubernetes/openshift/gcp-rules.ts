import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { startOf } from "../../../base/text/cut.ts";

/** Whether the virtual IP's traffic is taken from other hosts, and from this one's own clients. */
export interface Redirects {
  outside: boolean;
  local: boolean;
}

/** From `iptables -S`, up to OpenShift 4.17. A rule counts only if traffic is led to its chain. */
export function iptablesRedirects(listing: string, vip: string): Redirects {
  const rules = listing.split("\n");
  const redirects = (entry: string, chain: string) =>
    rules.some((rule) => rule.startsWith(`-A ${entry} `) && rule.endsWith(` -j ${chain}`)) &&
    rules.some((rule) => rule.startsWith(`-A ${chain} -d ${vip}/32 `) && rule.includes(" -j REDIRECT"));
  return { outside: redirects("PREROUTING", "gcp-vips"), local: redirects("OUTPUT", "gcp-vips-local") };
}

const tableShape = z.object({
  nftables: z.array(
    z.object({
      chain: z.object({ name: z.string(), hook: z.string().optional() }).optional(),
      rule: z.object({ chain: z.string(), expr: z.array(z.record(z.string(), z.unknown())) }).optional(),
    }),
  ),
});
/** nft prints a set of one address as that address. */
const destinationShape = z.object({
  op: z.literal("=="),
  left: z.object({ payload: z.object({ field: z.literal("daddr") }) }),
  right: z.union([
    z.string().transform((address): unknown[] => [address]),
    z.object({ set: z.array(z.unknown()) }).transform(({ set }) => set),
  ]),
});

function parseTable(listing: string) {
  try {
    return tableShape.parse(JSON.parse(listing)).nftables;
  } catch {
    throw new TaskFailure(`nft did not print the table gcp-vips as JSON: ${startOf(listing, 200)}`);
  }
}

/** From `nft --json list table`, since OpenShift 4.18. A rule counts by the hook of its chain. */
export function nftRedirects(listing: string, vip: string): Redirects {
  const entries = parseTable(listing);
  const chains = entries.flatMap(({ rule }) =>
    rule?.expr.some(({ match }) => destinationShape.safeParse(match).data?.right.includes(vip)) &&
    rule.expr.some((step) => "redirect" in step)
      ? rule.chain
      : [],
  );
  const redirects = (hook: string) =>
    entries.some(({ chain }) => chain?.hook === hook && chains.includes(chain.name));
  return { outside: redirects("prerouting"), local: redirects("output") };
}
