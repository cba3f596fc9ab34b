/** The six fields of a line, with spaces as spaces. */
export interface FstabEntry {
  src: string;
  name: string;
  fstype: string;
  opts: string;
  dump: string;
  passno: string;
}

const octal = (mark: string) => `\\${mark.charCodeAt(0).toString(8).padStart(3, "0")}`;

/** As the kernel's table spells a name. */
export const escaped = (text: string) => text.replace(/[\\ \t\n]/g, octal);

export const unescaped = (text: string) =>
  text.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 8)));

/** Ansible escapes an ampersand too. */
export const inFstab = (text: string) => escaped(text).replace(/&/g, octal);

export const withoutLastSlash = (path: string) => path.replace(/(?<=[^/])\/+$/, "");

export function parseLine(line: string): FstabEntry | undefined {
  const words = line
    .replace(/(^|\s)#.*/s, "")
    .trim()
    .split(/\s+/)
    .map(unescaped);
  const [src, name, fstype, opts = "defaults", dump = "0", passno = "0"] = words;
  return src && name && fstype && words.length <= 6 ? { src, name, fstype, opts, dump, passno } : undefined;
}

const spell = ({ src, name, fstype, opts, dump, passno }: FstabEntry) =>
  [src, name, fstype, opts, dump, passno].map(inFstab).join(" ");

/** Swap has no mount point, so its lines are told apart by their source. */
export function isLineFor(line: string, name: string, src: string | undefined): boolean {
  const entry = parseLine(line);
  if (!entry || withoutLastSlash(entry.name) !== withoutLastSlash(name)) return false;
  return entry.fstype !== "swap" || name.startsWith("/") || src === undefined || entry.src === src;
}

export function withEntry(lines: string[], wanted: FstabEntry): string[] {
  const isOurs = (line: string) => isLineFor(line, wanted.name, wanted.src);
  if (!lines.some(isOurs)) return [...lines, spell(wanted)];
  return lines.map((line) => {
    const old = isOurs(line) && parseLine(line);
    return old && spell({ ...old, name: wanted.name }) !== spell(wanted)
      ? spell({ ...wanted, name: old.name })
      : line;
  });
}
