/**
 * The source of an expression for these parts with any text between them. Each part is a source with one length and
 * no group. Joined by `.*`, a dozen would take years to fail, so each is taken at its first place and stays there.
 */
export function wildcardSource(parts: string[]): string {
  const [first = "", ...rest] = parts;
  const last = rest.pop();
  const middle = rest.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`).join("");
  return last === undefined ? first : `${first}${middle}.*${last}`;
}

/** The same for a pattern of `*`, `?` and `[...]`. The expression needs the flag `u`. */
export function globSource(pattern: string): string {
  const parts = [""];
  for (const [piece, negated, members] of pattern.matchAll(/\[(!?)(\]?[^\]]*)\]|./gsu)) {
    if (piece === "*") parts.push("");
    else if (members) parts[parts.length - 1] += `[${negated && "^"}${members.replace(/[\\\]^[]/g, "\\$&")}]`;
    else parts[parts.length - 1] += piece === "?" ? "." : piece.replace(/[$()+.[\\\]^{|}]/g, "\\$&");
  }
  return wildcardSource(parts);
}
