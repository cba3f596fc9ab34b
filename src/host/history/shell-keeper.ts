import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { printBytes } from "../bytes.ts";
import { library } from "../shell.ts";
import type { HostUser } from "../user.ts";
import source from "./keeper.sh?raw";
import type { Addition, Head, Keeper, KeptRun, Listing, PrunedRun } from "./keeper.ts";

const KEEPER = library(source);
const MOST_BYTES = 2 ** 30;
/** How many pruned runs a listing has. */
const MOST_PRUNED = 5000;
/** In a listing, it may follow what is left of a head that was cut short. */
const HEAD = /(\d{8}-\d{6}-[0-9a-z]+) (\d{12}) ([\da-f]{8}) ([\dT:.-]{23}Z) ([01]) ([\da-f]{16})$/;
const NAME = /^has (\d{8}-\d{6}-[0-9a-z]+)$/;
const [LINK, STICKY, WRITABLE_BY_OTHERS] = [0o120000, 0o1000, 0o022];

function formatHead({ run, length, crc, at, open, copies }: Head): string {
  return [run, String(length).padStart(12, "0"), crc, at, Number(open), copies].join(" ");
}

function parseHead(line: string): Head | undefined {
  const [, run, length, crc = "", at = "", open, copies = ""] = HEAD.exec(line.trim()) ?? [];
  return run === undefined ? undefined : { run, length: Number(length), crc, at, open: open === "1", copies };
}

/** An empty reply means that there is none. */
function headIn(reply: Buffer, run: string): Head | undefined {
  const line = reply.toString().trim();
  if (line && !parseHead(line)) throw new TaskFailure(`the head of run ${run} is damaged`);
  return parseHead(line);
}

function parsePruned(text: string): PrunedRun[] {
  const lines = [...text.matchAll(/^(\S+)(?: (\d+) (\S+))?$/gm)];
  return lines.map(([, run = "", length = 0, at = ""]) => ({ run, length: Number(length), at }));
}

/** The first `count` fields that end with a NUL, as text, and the bytes after them. */
function fieldsOf(bytes: Buffer, count: number): [rest: Buffer, ...fields: string[]] {
  const end = count > 0 ? bytes.indexOf(0) : -1;
  if (end < 0) return [bytes];
  const [rest, ...fields] = fieldsOf(bytes.subarray(end + 1), count - 1);
  return [rest, bytes.toString("utf8", 0, end), ...fields];
}

/** A journal holds lines that will run as root, so nobody but its owner may have been able to write it. */
function checkOwners(listing: string, history: string, uid: number): void {
  for (const line of listing.trimEnd().split("\n")) {
    const [, bits = "", owner, path = line] = /^([\da-f]+) (\d+) (.*)$/.exec(line) ?? [];
    const mode = Number.parseInt(bits, 16);
    // In a sticky folder such as /var/tmp, nobody can replace what is another's.
    const isShared = mode & WRITABLE_BY_OTHERS && !(mode & STICKY && !path.startsWith(history));
    const fault =
      (owner !== "0" && owner !== String(uid) && "belongs to another user") ||
      ((mode & LINK) === LINK && "is a link") ||
      (isShared && "can be written by others");
    if (fault) throw new TaskFailure(`${path.replace(/(?<=.)\/$/, "")} ${fault}, so it is not trusted`);
  }
}

/** A keeper that is reached through its shell. The history is a folder beside that user's backups. */
export class ShellKeeper implements Keeper {
  constructor(private readonly user: HostUser) {}

  async list(): Promise<Listing> {
    let { lines, pruned } = await this.readListing();
    // A head that is damaged or unreadable does not say whose it is.
    if (!lines.every((line) => line.search(HEAD) === 0 || /^(root|has .*|)$/.test(line)))
      ({ lines, pruned } = await this.readListing("names"));
    const heads = new Map(lines.flatMap((line) => parseHead(line) ?? []).map((head) => [head.run, head]));
    const named = lines.flatMap((line) => NAME.exec(line)?.[1] ?? []);
    return {
      heads,
      unreadable: new Set(named.filter((run) => !heads.has(run))),
      pruned: new Map(pruned.map((one) => [one.run, one])),
      olderPrunedUpTo:
        pruned.length < MOST_PRUNED
          ? undefined
          : pruned
              .map(({ run }) => run)
              .sort()
              .at(-1),
      isRoots: (await this.user.identity()).uid === 0,
      rootMayHaveMore: lines[0] === "root",
    };
  }

  async olderPruned(): Promise<PrunedRun[]> {
    return parsePruned(`${await this.ask((history) => sh`rb_list_older_pruned ${history}`)}`);
  }

  async head(run: string, when?: "after-prune"): Promise<Head | undefined> {
    return headIn(await this.ask((history) => sh`rb_print_head ${history} ${run} ${when ?? []}`), run);
  }

  async fetch(run: string): Promise<KeptRun> {
    const reply = await this.ask((history) => sh`rb_fetch_run ${history} ${run}`);
    const [journal, owners = "", line = "", copies = ""] = fieldsOf(reply, 3);
    await this.check(owners);
    const head = parseHead(line);
    if (head?.run !== run) throw new TaskFailure("its head is damaged");
    return { head, journal, copies };
  }

  async add({ expected, head, offset, lines, copies = "" }: Addition): Promise<Head | undefined> {
    const before = expected ? formatHead(expected) : "";
    const reply = await this.ask(
      (history) => sh`rb_content() { ${printBytes(lines)}; }; rb_copies() { printf %s ${copies}; }
rb_keep_run ${history} ${head.run} ${before} ${formatHead(head)} ${offset}`,
    );
    return headIn(reply, head.run);
  }

  async prune(runs: PrunedRun[]): Promise<void> {
    const lines = runs.map(({ run, length, at }) => `${run} ${length} ${at}`);
    await this.ask((history) => sh`rb_prune_history ${history} ${MOST_PRUNED} ${lines}`);
  }

  noteBoot(boot: string): void {
    this.user.host.noteBoot(boot);
  }

  private async readListing(mode?: "names"): Promise<{ lines: string[]; pruned: PrunedRun[] }> {
    const reply = await this.ask((history) => sh`rb_list_history ${history} ${mode ?? []}`);
    const [rest, owners = "", listed] = fieldsOf(reply, 2);
    await this.check(owners);
    // Without a history, the reply ends before its second NUL.
    if (listed === undefined) return { lines: `${rest}`.split("\n"), pruned: [] };
    return { lines: listed.split("\n"), pruned: parsePruned(`${rest}`) };
  }

  private async folder(): Promise<string> {
    return `${await this.user.store()}/history`;
  }

  private async check(owners: string): Promise<void> {
    checkOwners(owners, await this.folder(), (await this.user.identity()).uid);
  }

  private async ask(code: (history: string) => Command): Promise<Buffer> {
    const history = await this.folder();
    const work = sh`eval ${sh`${KEEPER}${code(history)}`.text}`;
    const { stdout, stderr, code: exit, cut } = await this.user.bounded(history, work, MOST_BYTES);
    if (exit === 0 && cut.length === 0) return stdout;
    throw new TaskFailure(stderr.toString().trim().split("\n").at(-1) || `${history} could not be used`);
  }
}
