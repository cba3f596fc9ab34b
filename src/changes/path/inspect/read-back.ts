import { sh } from "../../../base/shell.ts";
import { mountName } from "../../../host/paths/library.ts";
import { type ReceiptId, receiptName, storeOf } from "../../../host/receipt.ts";
import type { HostUser } from "../../../host/user.ts";
import type { PathChange } from "../change.ts";
import { firstFew, firstWord, holdersIn, inspect, type Report } from "./report.ts";
import { CAPABILITY, xattrDifferences } from "./xattrs.ts";

export interface Difference {
  text: string;
  /** It comes of the change or its undo, and not of somebody else's work. */
  ours?: boolean;
}

/** What the host shows of a path beyond its type, mode, owner and content, against how the run found it. */
export interface ReadBack {
  attributes: Difference[];
  /** In a tree, its hard links, and the processes that used it. */
  others: Difference[];
  /** What a removal's copy lost and still lacks, or why that cannot be told. */
  losses: Difference[];
  /** Some of what a removed tree held is not in it. */
  lacksEntries: boolean;
  /** Its backup is a copy, which is still there. */
  hasCopy: boolean;
  /** The change began steps that can be left half way. */
  hasSteps: boolean;
  /** An undo has put back all that it could. Earlier changes may have been undone since, and programs at work, so its content no longer counts. */
  returned: boolean;
  /** The inode of a file with hard links that was written in place, if it no longer stands at the path. */
  parted?: string;
}

const NOTHING_RECORDED: ReadBack = {
  attributes: [],
  others: [],
  losses: [],
  lacksEntries: false,
  hasCopy: false,
  hasSteps: false,
  returned: false,
};

/** Words the lines that `rb_compare` found on one side only. Those of the path now start with a tab. */
function treeDifferences(path: string, lines: string[]): string[] {
  if (!lines.includes("! found") || !lines.includes("\t! now"))
    return ["it could not be compared with its backup"];
  const texts = new Map<string, string>();
  for (const line of lines) {
    const [, now, mark, rest = ""] = /^(\t?)\\?(["#%]|[\da-f]{64} ) (.*)$/.exec(line) ?? [];
    if (mark === undefined) continue;
    const [name = "", detail = ""] =
      mark === "%"
        ? rest
            .split(/ of (.*)/)
            .slice(0, 2)
            .reverse()
        : rest.split("\t");
    const entry = `${path}/${name.replace(/^(\.\/|-$)/, "")}`.replace(/\/$/, "");
    if (texts.has(entry) || (mark === "#" && !now) || (mark === "%" && entry === path)) continue;
    if (mark === '"') texts.set(entry, now ? "is new" : "is missing");
    else if (mark === "#") texts.set(entry, `is now ${detail.trim()}`);
    else if (mark === "%") texts.set(entry, `differs in ${/^x: \d+ (.*)/.exec(detail)?.[1] ?? "its ACL"}`);
    else texts.set(entry, "has other content");
  }
  const others = lines.some((line) => !/^\t?[!%]/.test(line));
  // A name with a line break in it may not have been made out.
  if (texts.size === 0 && others) return ["it differs from its backup"];
  return [...texts].map(([entry, text]) => `${entry} ${text}`);
}

function againstCopy(report: Report, { path, links = [], losses = [] }: PathChange): Difference[] {
  const mount = report.one("mount");
  if (mount !== undefined) return [{ text: `${mountName(mount)} is now a mount point` }];
  const texts = treeDifferences(path, (report.one("tree") ?? "").split("\n"));
  const sockets = report.all("now-socket").filter((socket) => report.all("found-socket").includes(socket));
  const holders = [...holdersIn(report, true)].filter(([pid]) => losses.some((loss) => loss.pid === pid));
  const unlinked = links.filter(({ name }) => report.all("unlinked").includes(name));
  const ours = [
    ...unlinked.map(({ name, twin }) => `${path}${name} is no longer a hard link of ${twin}`),
    ...sockets
      .map((socket) => [path, firstWord(socket)[1]].filter(Boolean).join("/"))
      .map(
        (socket) => `nothing listens on the copy of the socket ${socket} (restart its server, or delete it)`,
      ),
    ...holders.map(([pid, open]) => `process ${pid} still has the deleted ${open} open (restart it)`),
  ];
  return [
    ...(texts.length > 0 ? [{ text: firstFew(texts, "; ") }] : []),
    ...(ours.length > 0 ? [{ text: firstFew(ours, "; "), ours: true }] : []),
  ];
}

/** The losses are found by holding the path against its copy, so without that they are not known to be mended. */
function lossesIn(report: Report, others: Difference[], path: string): Difference[] {
  if (report.one("backup") === undefined)
    return [{ text: `the backup of ${path} is gone, so what it lost cannot be checked` }];
  return report.one("mount") === undefined ? others.filter(({ ours }) => ours) : others;
}

export async function readBack(user: HostUser, receipt: ReceiptId, change: PathChange): Promise<ReadBack> {
  const { path, before, after, links = [], losses = [] } = change;
  if (before.type === "absent") return NOTHING_RECORDED;
  const { disk, memory } = await storeOf(user, receipt.run);
  const records = [disk, memory].map((folder) => `${folder}/${receiptName({ ...receipt, undo: undefined })}`);
  const call = after.type === "absent" ? sh`rb_read_back_removed` : sh`rb_read_back`;
  const pairs = links.flatMap(({ name, twin }) => [name, twin]);
  const report = await inspect(user, path, sh`${call} ${path} ${records} ${pairs}`);

  const hasCopy = report.one("backup") !== undefined;
  const others = hasCopy ? againstCopy(report, change) : [];
  const [count, inode, born] = (report.one("stat") ?? "1").split(" ");
  const recorded = report.all("receipt").join("\n");
  const birth = /^born (\S+)$/m.exec(recorded)?.[1];
  if (!hasCopy && birth && born && birth !== born)
    others.push({ text: "it is not the one that was removed, whose backup is gone" });
  const [, had = "0", wasInode = ""] = /^links (\d+) (\d+)$/m.exec(recorded) ?? [];
  const parted = Number(had) > 1 && count === "1" && inode !== wasInode;
  if (parted) others.push({ text: `it had ${had} hard links, and is now a file of its own` });

  const losesCapability = losses.some(({ type }) => type === "capability");
  return {
    attributes: [...xattrDifferences(report)].map(([name, text]) => ({
      text,
      ours: name === CAPABILITY && losesCapability,
    })),
    others,
    losses: lossesIn(report, others, path),
    lacksEntries: /^" /m.test(report.one("tree") ?? ""),
    hasCopy,
    hasSteps: /^(in-place|ended \d+ torn)$/m.test(recorded),
    returned: /^returned$/m.test(recorded),
    parted: parted ? wasInode : undefined,
  };
}
