/** A tilde sorts before the end of the text, and letters before other signs. */
function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === "~") return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

const runsOf = (text: string) => [...text.matchAll(/(\D*)(\d*)/g)];

function comparePart(one: string, other: string): number {
  const [ours, theirs] = [runsOf(one), runsOf(other)];
  for (let run = 0; run < Math.max(ours.length, theirs.length); run++) {
    const [[, a = "", m = ""], [, b = "", n = ""]] = [ours[run] ?? [], theirs[run] ?? []];
    for (let at = 0; at < Math.max(a.length, b.length); at++)
      if (a[at] !== b[at]) return weight(a[at]) - weight(b[at]);
    if (BigInt(m) !== BigInt(n)) return BigInt(m) < BigInt(n) ? -1 : 1;
  }
  return 0;
}

const partsOf = (version: string) => /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(version)?.slice(1) ?? [];

/** Negative if `one` is the older, by the rules of deb-version(7). */
export function compareDebianVersions(one: string, other: string): number {
  const [ours, theirs] = [partsOf(one), partsOf(other)];
  return ours.map((part, at) => comparePart(part ?? "", theirs[at] ?? "")).find(Boolean) ?? 0;
}
