import { isIPv4 } from "node:net";
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { groupBy } from "../../../base/group.ts";
import { parseJson } from "../../../base/values/parse.ts";

const recordShape = z.looseObject({ hostname: z.string(), "ip-address": z.string() });
const MOST_BYTES = 256 * 2 ** 20;

export interface Records {
  state: "good" | "empty" | "unreadable" | "bad";
  names: string[];
  /** The entries that Unbound would refuse, as JSON. */
  bad: string[];
  /** The value without them, encoded as it was. */
  cleaned: string;
}

/** The pods give Unbound each name twice: as it is, and with `.local` after it. */
function loads(entry: unknown): boolean {
  const record = recordShape.safeParse(entry).data;
  if (!record || !isIPv4(record["ip-address"].trim())) return false;
  const name = `${record.hostname}.local`;
  return name.length <= 253 && name.split(".").every((label) => /^[^\s";]{1,63}$/.test(label));
}

function entriesOf(stored: string, isCompressed: boolean): unknown[] | undefined {
  try {
    const text = isCompressed
      ? gunzipSync(Buffer.from(stored, "base64"), { maxOutputLength: MOST_BYTES })
      : stored;
    return parseJson(z.array(z.unknown()), `${text}`);
  } catch {
    return undefined;
  }
}

/** `stored` is the ConfigMap's records.json.gz or, in an older chart, its records.json. */
export function readRecords(stored: string | undefined, isCompressed: boolean): Records {
  const entries = stored === undefined ? [] : entriesOf(stored, isCompressed);
  const byLoading = groupBy(entries ?? [], loads);
  const good = byLoading.get(true) ?? [];
  const bad = (byLoading.get(false) ?? []).map((entry) => JSON.stringify(entry));
  const state = !entries ? "unreadable" : bad.length > 0 ? "bad" : good.length === 0 ? "empty" : "good";
  const text = state === "good" ? "" : JSON.stringify(good);
  return {
    state,
    names: good.map((entry) => recordShape.parse(entry).hostname),
    bad,
    cleaned: text && isCompressed ? gzipSync(text).toString("base64") : text,
  };
}
