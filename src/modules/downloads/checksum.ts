import { createHash } from "node:crypto";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { ALGORITHMS } from "../../host/paths/sum.ts";
import { field } from "../fields.ts";
import { isUrl } from "./download.ts";

export interface Checksum {
  algorithm: string;
  /** The sum, or the address of a list of sums. */
  value: string;
}

/** Undefined unless it is a sum of that algorithm. Spaces and colons in it do not count. */
function asSum(algorithm: string, text: string): string | undefined {
  const sum = text.replace(/\W+/g, "").toLowerCase();
  return /^[\da-f]+$/.test(sum) && sum.length === createHash(algorithm).digest("hex").length
    ? sum
    : undefined;
}

/** An empty text asks for no check. */
export const checksumField = field<Checksum | "">(
  "text",
  "What the content must have, as ALGORITHM:SUM, or ALGORITHM:URL for a list of sums.",
  `ALGORITHM:SUM with a whole sum, or ALGORITHM:URL; the algorithms are ${ALGORITHMS.join(", ")}`,
  (written) => {
    if (written === "") return "";
    const [algorithm = "", rest = ""] = typeof written === "string" ? written.trim().split(/:(.*)/s) : [];
    if (!ALGORITHMS.includes(algorithm)) return undefined;
    const value = isUrl(rest) ? rest : asSum(algorithm, rest);
    return value === undefined ? undefined : { algorithm, value };
  },
);

/** Finds a file's sum in what `sha256sum` and its kin print, in either of their forms. A lone sum is the file's. */
export function sumInList(list: string, file: string, algorithm: string, where: string): string {
  const lines = list
    .replace(/^\uFEFF/, "")
    .trim()
    .split(/\r?\n/);
  const rows = lines.map((line) => {
    const tagged = /^\w+ ?\((.+)\) ?= (\S+)$/.exec(line);
    if (tagged) return { name: tagged[1], sum: tagged[2] };
    const [, sum, name = lines.length === 1 ? file : ""] = /^(\S+)(?:\s+\*?[./]*(.+))?$/.exec(line) ?? [];
    return { name, sum };
  });
  const found = rows.find(({ name }) => name === file)?.sum;
  if (found === undefined) throw new TaskFailure(`${where} has no checksum for ${file}`);
  const sum = asSum(algorithm, found);
  if (!sum) throw new TaskFailure(`what ${where} has for ${file} is no ${algorithm} sum`);
  return sum;
}
