import * as z from "zod";
import { checksum } from "../../host/bytes.ts";

export const entriesSchema = z.object({
  /** Where a line has its name. A `heading` is a whole line, and takes the next one with it. */
  by: z.enum(["word", "second word", "heading", "assignment"]),
  names: z.array(z.string()),
});

/** Some lines of a file that is a list, such as one key in `authorized_keys` or one mount in `fstab`. */
export type Entries = z.infer<typeof entriesSchema>;

interface Line {
  /** In Latin-1, which keeps every byte. */
  text: string;
  isEntry: boolean;
}

function linesOf({ by, names }: Entries, content: Buffer): Line[] {
  const texts = content.length === 0 ? [] : content.toString("latin1").replace(/\n$/, "").split("\n");
  const bare = texts.map((text) => Buffer.from(text, "latin1").toString().replace(/\r$/, ""));
  const namesOf = (line: string, at: number) => {
    const words = line.trim().split(/\s+/);
    if (by === "word") return [line, ...words];
    if (by === "second word") return words[0]?.startsWith("#") ? [] : words.slice(1, 2);
    return by === "heading" ? bare.slice(Math.max(0, at - 1), at + 1) : line.split("=", 1);
  };
  return texts.map((text, at) => ({
    text,
    isEntry: namesOf(bare[at] ?? "", at).some((name) => names.includes(name)),
  }));
}

const joined = (texts: string[]) => Buffer.from(texts.map((text) => `${text}\n`).join(""), "latin1");

const part = (entries: Entries, content: Buffer, isEntry: boolean) =>
  linesOf(entries, content).flatMap((line) => (line.isEntry === isEntry ? line.text : []));

export const sumOfEntries = (entries: Entries, content: Buffer) =>
  checksum(joined(part(entries, content, true)));

/** Undefined if the edit changes other lines too, so that only the whole file can be put back. */
export function recordEntries(entries: Entries, before: Buffer, after: Buffer) {
  const rest = (content: Buffer) => joined(part(entries, content, false));
  return rest(before).equals(rest(after)) ? { ...entries, sum: sumOfEntries(entries, after) } : undefined;
}

/** `now`, with the entries that `old` had. Each goes behind the line that it followed there. */
export function withOldEntries(entries: Entries, old: Buffer, now: Buffer): Buffer {
  const texts = part(entries, now, false);
  let at = 0;
  for (const { text, isEntry } of linesOf(entries, old)) {
    if (isEntry) texts.splice(at++, 0, text);
    else at = texts.indexOf(text, at) + 1 || at;
  }
  return joined(texts);
}
