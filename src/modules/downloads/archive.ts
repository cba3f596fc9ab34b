import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Command, sh } from "../../base/shell.ts";
import { firstFew } from "../../changes/path/inspect/report.ts";
import { withHostPrograms } from "../../host/paths/library.ts";
import type { HostReader } from "../../host/reader.ts";
import source from "./archive.sh?raw";
import { type Member, tarMembers, zipMembers } from "./members.ts";

/** Each is a line of the journal, and is read back several times. */
const MOST_MEMBERS = 100_000;

/** Which members are unpacked, and under which names. */
export interface Choice {
  include: string[];
  exclude: string[];
  /** Options of tar's that select or rename. */
  options: string[];
}

export interface Listing {
  /** The program that reads or decompresses it. */
  format: string;
  /** Its SHA-256. */
  sum: string;
  members: Member[];
}

function script({ include, exclude, options }: Choice, open: Command, call: Command): Command {
  const excluded = exclude.map((pattern) => `--exclude=${pattern.replace(/\/+$/, "")}`);
  const forZip = [...include, ...(exclude.length > 0 ? ["-x", ...exclude] : [])];
  return withHostPrograms(
    sh`rb_tar_with() { tar ${options} ${excluded} "$@" -- ${include}; }
rb_unzip_with() { unzip "$@" ${forZip}; }
${open} || exit
${call}`,
    source,
  );
}

export const openFile = (path: string) => sh`exec 3<${path}`;

/** For an archive that is not in a file. It takes room only while it is read. */
export const openPrinted = (print: Command) => sh`rb_open_nameless && { ${print}; } >/dev/fd/3`;

/** Reads all of the archive, so one that is damaged fails here. */
export async function listArchive(
  host: HostReader,
  name: string,
  open: Command,
  choice: Choice,
): Promise<Listing> {
  const { code, stdout, stderr, cut } = await host.run({
    script: script(choice, open, sh`rb_list`),
    bytes: LIMITS.listingBytes,
  });
  const [first = "", ...lines] = stdout.toString().split("\n");
  const [format = "", sum = ""] = first.split(" ");
  if (code !== 0 || lines.includes("damaged")) {
    const said = stderr
      .toString()
      .replaceAll("/dev/fd/3", name)
      .split("\n")
      .map((line) => line.trim());
    throw new TaskFailure(
      `cannot unpack ${name}: ${firstFew(said.filter(Boolean), "; ") || "it is damaged"}`,
    );
  }
  const members = cut.includes("stdout")
    ? undefined
    : (format === "unzip" ? zipMembers : tarMembers)(lines, name);
  if (!members || members.length > MOST_MEMBERS)
    throw new TaskFailure(
      `${name} has more than ${MOST_MEMBERS} members; unpack a part at a time, with include`,
    );
  if (members.length === 0) throw new TaskFailure(`${name} has nothing to unpack`);
  return { format, sum, members };
}

/** Fails unless the archive is still the one that was listed. */
export function unpackArchive(
  open: Command,
  choice: Choice,
  sum: string,
  folder: string,
  umask: number,
): Command {
  return script(choice, open, sh`rb_unpack ${sum} ${folder} ${umask.toString(8)}`);
}
