import { isUtf8 } from "node:buffer";
import { TaskFailure } from "../../base/errors/task-failure.ts";

/** One member of an archive, as tar or unzip lists it. */
export interface Member {
  /** As the archive spells it. */
  listed: string;
  /** From the folder that it is unpacked in, which is itself ".". */
  name: string;
  type: "file" | "directory" | "link" | "hard-link";
  mode: number;
  /** The archive has no Unix mode for it, so the umask applies. */
  masked?: boolean;
  size: number;
  /** Only tar's times and owners are known. */
  mtime?: number;
  uid?: number;
  gid?: number;
  owner?: string;
  group?: string;
  sum?: string;
  /** Where a link points, or the `name` of a hard link's file. */
  target?: string;
}

const TYPES: Record<string, Member["type"]> = {
  "-": "file",
  C: "file",
  d: "directory",
  l: "link",
  h: "hard-link",
};
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED = String.raw`"((?:[^"\\]|\\.)*)"`;
const TAR_LINE = new RegExp(
  String.raw`^(.)(\S{9})\S? (.*?)/(.*?) +([\d,]+) (\S+) (\S+) +${QUOTED}(/?)(?: (?:->|link to) ${QUOTED})?$`,
);
const ZIP_LINE = /^(\S)(\S{6,9}) +\S+ (\S+) +(\d+) (\S)\S \S+ \d{8}\.\d{6} (.*)$/;
const SUM_LINE = /^[\da-f]{64}(?= {2}-$)/;

function utf8(bytes: Buffer, archive: string): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new TaskFailure(`${archive} has a name that is not UTF-8: ${bytes}`);
}

function unquote(quoted: string, archive: string): string {
  const bytes = quoted.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
  );
  return utf8(Buffer.from(bytes, "latin1"), archive);
}

/** Both programs drop a leading slash. */
function nameOf(listed: string, archive: string): string {
  const parts = listed.split("/").filter((part) => part !== "" && part !== ".");
  if (parts.includes(".."))
    throw new TaskFailure(`${archive} has a member that leads out of dest: ${listed}`);
  return parts.join("/") || ".";
}

/** From the nine letters that `ls -l` prints. */
function modeOf(letters: string): number {
  return [...letters].reduce((mode, letter, at) => {
    const right = /[rwxst]/.test(letter) ? 0o400 >> at : 0;
    return mode | right | (/[st]/i.test(letter) ? 0o4000 >> Math.floor(at / 3) : 0);
  }, 0);
}

const unreadable = (archive: string, line = "") =>
  new TaskFailure(`cannot make out the list of what is in ${archive}${line && `: ${line}`}`);

function tarMember(line: string, archive: string): Member {
  const [, letter = "", letters = "", owner, group, size, day, time, quoted, slash, target] =
    TAR_LINE.exec(line) ?? [];
  if (quoted === undefined) throw unreadable(archive, line);
  const listed = (unquote(quoted, archive) + slash).replace(/^\//, "");
  const type = TYPES[letter];
  if (!type)
    throw new TaskFailure(`${listed} in ${archive} is no file, folder or link; leave it out with exclude`);
  const leadsTo = target === undefined ? undefined : unquote(target, archive);
  return {
    ...{
      listed,
      name: nameOf(listed, archive),
      type,
      mode: modeOf(letters),
      size: Number(size),
      owner,
      group,
    },
    mtime: Math.floor(Date.parse(`${day}T${time?.slice(0, 8)}Z`) / 1000),
    target: type === "hard-link" ? nameOf(leadsTo ?? "", archive) : leadsTo,
  };
}

/** Reads what `rb_list_tar` printed. */
export function tarMembers(lines: string[], archive: string): Member[] {
  const split = lines.indexOf("names");
  const sums = lines
    .slice(0, split)
    .flatMap((line) => SUM_LINE.exec(line) ?? [])
    .values();
  const read = (some: string[]) =>
    some.filter((line) => line !== "" && !SUM_LINE.test(line)).map((line) => tarMember(line, archive));
  const numbered = read(lines.slice(0, split))
    .filter(({ listed }) => listed !== "")
    .values();
  return read(lines.slice(split + 1)).map((member) => {
    // `--strip-components` has left nothing of its name.
    if (member.listed === "") return member;
    const twin = numbered.next().value;
    const sum = member.type === "file" ? sums.next().value : undefined;
    if (twin?.listed !== member.listed || (member.type === "file" && !sum)) throw unreadable(archive);
    return { ...member, sum, uid: Number(twin.owner), gid: Number(twin.group) };
  });
}

/** Reads what `rb_list_zip` printed. unzip gives no set-id or sticky bit. */
export function zipMembers(lines: string[], archive: string): Member[] {
  const split = lines.indexOf("sums");
  const details = lines.slice(split + 1).values();
  return lines.slice(0, split).flatMap((line): Member[] => {
    const [, letter, letters = "", system, size, kind = "", listed] = ZIP_LINE.exec(line) ?? [];
    if (listed === undefined) {
      if (/ \d{8}\.\d{6} /.test(line)) throw unreadable(archive, line);
      return [];
    }
    if (/[TB]/.test(kind)) throw new TaskFailure(`${listed} in ${archive} is encrypted`);
    const detail = details.next().value ?? "";
    const type = listed.endsWith("/") ? "directory" : letter === "l" ? "link" : "file";
    const dosMode = (letters[1] === "w" ? 0o666 : 0o444) | (type === "directory" ? 0o111 : 0);
    const sum = type === "file" ? SUM_LINE.exec(detail)?.[0] : undefined;
    if (type === "file" && !sum) throw unreadable(archive);
    return [
      {
        ...{ listed, name: nameOf(listed, archive), type, size: Number(size), sum, masked: system !== "unx" },
        mode: letters.length === 9 ? modeOf(letters) & 0o777 : dosMode,
        target: type === "link" ? utf8(Buffer.from(detail, "hex"), archive) : undefined,
      },
    ];
  });
}
