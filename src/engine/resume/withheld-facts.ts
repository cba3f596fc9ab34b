import { HIDDEN, rewriteStrings, stringsIn } from "../../base/secrets.ts";
import { CREDENTIAL } from "../../base/text/credentials.ts";
import { packValue } from "../../base/values/packed.ts";
import type { Dict, Json, Value } from "../../base/values/value.ts";
import type { Gathered } from "../../journal/events.ts";
import { factsKey, isInForce } from "../../journal/state.ts";
import { credentialsInFacts } from "../../modules/system/facts/gather.ts";
import type { Run } from "../run.ts";
import { hideUnasked, mustWithhold, unpackDict } from "../secrecy/masking.ts";
import { Lost } from "./lost.ts";

// Facts hold the login's environment. If that has credentials, the journal gets the rest.

type Source = Pick<Gathered, "host" | "group">;

const idOf = (source: Source) => `${factsKey(source)} facts`;
const isMasked = (text: string) => text === CREDENTIAL || text.includes(HIDDEN);

/** Gives the facts as the journal may have them. If those lack something, all are stored with the next change. */
export function withholdFacts({ secrets, withheld }: Run, source: Source, facts: Dict): Json {
  const credentials = credentialsInFacts(facts);
  const packed = packValue(facts);
  hideUnasked(credentials, secrets);
  if (credentials.length === 0 && !mustWithhold(packed, secrets)) return packed;
  withheld.hold(source.host, packed, [], idOf(source));
  return rewriteStrings(packed, (text) => (credentials.includes(text) ? CREDENTIAL : text));
}

function markLost(value: Value, name: string, host: string): Value {
  if (typeof value === "string" && isMasked(value))
    return new Lost(
      `the hidden fact ${name} of ${host} is not stored, and is not read again, as the run has changed the host`,
    );
  if (Array.isArray(value)) return value.map((item) => markLost(item, name, host));
  return value instanceof Map ? withLostMarked(value, host) : value;
}

function withLostMarked(facts: Dict, host: string): Dict {
  return new Map([...facts].map(([name, value]) => [name, markLost(value, String(name), host)]));
}

/** The facts that an earlier process gathered. `read` gathers them afresh. */
export async function recallFacts(
  run: Run,
  source: Source,
  recorded: Json,
  read: () => Promise<Dict>,
): Promise<Dict> {
  if (!stringsIn(recorded).some(isMasked)) return unpackDict(recorded, run.secrets);
  const { host } = source;
  const stored = run.withheld.get(idOf(source));
  if (stored !== undefined && !(stored instanceof Error)) return unpackDict(stored, run.secrets);
  const isChanged = [...run.state.changes.values()].some(
    (record) => isInForce(record) && record.intent.route.name === host,
  );
  if (isChanged) return withLostMarked(unpackDict(recorded, run.secrets), host);
  const facts = await read();
  withholdFacts(run, source, facts);
  run.notice("The facts hold a secret and were read again, as the run has not changed the host.", [host]);
  return facts;
}
