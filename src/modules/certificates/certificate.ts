import { createPrivateKey, X509Certificate } from "node:crypto";
import { groupBy } from "../../base/group.ts";
import { duration } from "../fields.ts";

export const DAY = 86_400;

export const withinField = duration("A certificate that ends within this time is due.").default(30 * DAY);

/** A certificate, and where it was found. */
export interface Found {
  x509: X509Certificate;
  kind: "file" | "client" | "authority" | "served" | "secret";
  /** The file, kubeconfig, endpoint or Secret. */
  source: string;
  /** The kubeconfig's user or cluster, or the Secret's key. */
  entry?: string;
  /** False for an entry of a kubeconfig that its current context does not use. */
  inUse?: boolean;
}

/** The host's time, and how far ahead to look, in seconds. */
export interface Horizon {
  now: number;
  within: number;
}

const BLOCK = /-----BEGIN CERTIFICATE-----[\s\S]*?(?:-----END CERTIFICATE-----|$)/g;

const MOST_KEPT = 200;
const parsed = new Map<string, X509Certificate>();

/** Every node of a cluster has the same few certificates, and OpenSSL is slow to parse one. */
function parse(block: string): X509Certificate {
  if (parsed.size >= MOST_KEPT) parsed.clear();
  const x509 = parsed.get(block) ?? new X509Certificate(block);
  parsed.set(block, x509);
  return x509;
}

/** The certificates in a PEM text, whatever else it holds. Undefined if one of them is damaged. */
export function certificatesIn(pem: Buffer | string): X509Certificate[] | undefined {
  try {
    return [...`${pem}`.matchAll(BLOCK)].map(([block]) => parse(block));
  } catch {
    return undefined;
  }
}

export const startOf = (x509: X509Certificate) => Date.parse(x509.validFrom) / 1000;
export const endOf = (x509: X509Certificate) => Date.parse(x509.validTo) / 1000;
const timeOf = (seconds: number) => `${new Date(seconds * 1000).toISOString().slice(0, 19)}Z`;

/** Programs write a name's parts in different orders. Node gives no text for an empty name. */
const nameOf = (name: string | undefined) => (name ?? "").split("\n").sort().join(",");
export const subjectOf = (x509: X509Certificate) => nameOf(x509.subject);

/** Every cluster's authority is called `kubernetes`, so only the signature tells. */
export const isSignedBy = (x509: X509Certificate, authority: X509Certificate) =>
  x509.issuer === authority.subject && x509.verify(authority.publicKey);

export function fitsKey(x509: X509Certificate, pem: Buffer): boolean {
  try {
    return x509.checkPrivateKey(createPrivateKey(pem));
  } catch {
    return false;
  }
}

export function stateOf(x509: X509Certificate, { now, within }: Horizon) {
  if (endOf(x509) < now) return "expired";
  if (startOf(x509) > now) return "not_yet_valid";
  return endOf(x509) < now + within ? "expiring" : "valid";
}

export const isDue = (x509: X509Certificate, horizon: Horizon) => stateOf(x509, horizon) !== "valid";

/** Completes a sentence about it. */
export function standingOf(x509: X509Certificate, horizon: Horizon): string {
  const state = stateOf(x509, horizon);
  if (state === "not_yet_valid") return `is not valid before ${timeOf(startOf(x509))}`;
  return `${state === "expired" ? "expired" : "expires"} on ${timeOf(endOf(x509)).slice(0, 10)}`;
}

function placeOf({ kind, source, entry }: Found): string {
  if (kind === "served") return `the certificate served at ${source}`;
  if (kind === "secret") return `${entry} in the Secret ${source}`;
  return kind === "authority" ? `the authority in ${source}` : source;
}

/** One sentence for all those that stand the same. */
export function sentencesOf(found: Found[], horizon: Horizon): string[] {
  return [...groupBy(found, ({ x509 }) => standingOf(x509, horizon))].map(([standing, same]) => {
    const verb = same.length > 1 ? standing.replace(/^is/, "are").replace(/^expires/, "expire") : standing;
    const places = same.map(placeOf);
    const named = places.length > 2 ? [places[0], `${places.length - 1} more`] : places;
    return `${named.join(" and ")} ${verb}`;
  });
}

/** A bundle may keep an old authority beside its successor with the same key, which then does its work. */
export const isSuperseded = ({ x509, source, entry }: Found, all: Found[], horizon: Horizon) =>
  x509.ca &&
  all.some(
    (other) =>
      other.source === source &&
      other.entry === entry &&
      other.x509.subject === x509.subject &&
      other.x509.publicKey.equals(x509.publicKey) &&
      !isDue(other.x509, horizon),
  );

/** What a result says of a certificate. Its signer is the first of `signers` that fits. */
export function describe(found: Found, signers: X509Certificate[], horizon: Horizon) {
  const { x509, kind, source, entry = null, inUse = true } = found;
  return {
    kind,
    source,
    entry,
    in_use: inUse,
    subject: subjectOf(x509),
    issuer: nameOf(x509.issuer),
    is_ca: x509.ca,
    fingerprint: x509.fingerprint256,
    signed_by: signers.find((other) => other.ca && isSignedBy(x509, other))?.fingerprint256 ?? null,
    not_before: timeOf(startOf(x509)),
    not_after: timeOf(endOf(x509)),
    days_left: Math.floor((endOf(x509) - horizon.now) / DAY),
    state: stateOf(x509, horizon),
    text: `${placeOf(found)} ${standingOf(x509, horizon)}`,
  };
}
