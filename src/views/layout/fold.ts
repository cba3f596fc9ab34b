import type { Table } from "../../base/display.ts";
import { groupBy, occurrences } from "../../base/group.ts";
import { compareText, sortedBy } from "../../base/order.ts";
import { startOf } from "../../base/text/cut.ts";
import { type Block, type Item, item } from "./blocks.ts";
import { diffLinesOf } from "./code-lines.ts";
import { eachHostNote, forEachHost } from "./each-host.ts";
import { areScattered, hostNames } from "./host-range.ts";
import { counted } from "./text.ts";

/** The limits of abridged output. */
const SHOWN = {
  variants: 8,
  namedLines: 24,
  wholeTable: 20,
  sampledRows: 10,
  repeatedCell: 32,
  diffLines: 40,
  outputLines: 12,
  outputLineLength: 1000,
};
const NUMBER = /\d+(?:\.\d+)*/g;

export interface FoldOptions {
  /** Set to shorten long output. The text tells the reader how to see all of it. */
  abridge?: string;
  /** Name the hosts even where a line is true of them all. */
  nameHosts?: boolean;
  /** The blocks tell of work that was done for the hosts, on others. */
  delegated?: boolean;
}

interface HostBlocks {
  host: string;
  blocks: Block[];
}

interface SharedBlock<Kind = Block> {
  hosts: string[];
  block: Kind;
}

const shapeOf = (text: string): string => text.replace(NUMBER, "#");
const omitted = (count: number, noun: string, hint: string): Item =>
  item(counted(count, `more ${noun}`), { mark: "waiting", note: hint });

function kindOf(block: Block): string {
  if (block.kind === "table") return JSON.stringify(block.table.columns);
  return JSON.stringify(block.kind === "item" ? { ...block, text: shapeOf(block.text) } : block);
}

/** Texts that differ only in their numbers, as one: `90–130 processes`. */
function mergeNumbers(texts: string[]): string {
  const numbers = texts.map((text) => text.match(NUMBER) ?? []);
  let place = 0;
  return (texts[0] ?? "").replace(NUMBER, () => {
    const seen = [...new Set(numbers.map((own) => own[place] ?? ""))];
    place++;
    seen.sort((a, b) => Number(a) - Number(b) || a.length - b.length || compareText(a, b));
    return seen.length > 1 ? `${seen[0]}–${seen.at(-1)}` : seen.join();
  });
}

/** Picks the rows to show. Unusual rows go first, so that an outlier is not hidden. */
function sampleRows(tables: Table[], rows: Table["rows"]): Table["rows"] {
  const seen = occurrences();
  const ranks = tables.flatMap((table) =>
    table.rows.map((row, index) => (seen(shapeOf(row.join("\0"))) === 0 ? -1 : index)),
  );
  const best = [...ranks.keys()].sort((a, b) => (ranks[a] ?? 0) - (ranks[b] ?? 0));
  const chosen = new Set(best.slice(0, SHOWN.sampledRows));
  return rows.filter((_, index) => chosen.has(index));
}

/** A long cell, such as a command line, is given once and whole, not cut short on every row. */
function withoutRepeats(rows: Table["rows"]): Table["rows"] {
  const repeats = (cell: string | number, above: unknown) =>
    cell === above && String(cell).length > SHOWN.repeatedCell;
  return rows.map((row, index) =>
    row.map((cell, column) => (repeats(cell, rows[index - 1]?.[column]) ? "(the same)" : cell)),
  );
}

/** Tables with the same columns as one, with a column for the hosts if they differ. */
function joinTables(
  variants: SharedBlock<Table>[],
  named: boolean,
  { abridge, delegated }: FoldOptions,
): Block[] {
  const each = delegated ? "for" : "from";
  const note = variants.map(({ hosts }) => eachHostNote(each, hosts.length)).find(Boolean);
  const hostColumn = note ? `${each} each of` : "host";
  const columns = [...(named ? [hostColumn] : []), ...(variants[0]?.block.columns ?? [])];
  const caption = note && !named ? [item(`${note}:`)] : [];
  const rows = variants.flatMap(({ hosts, block }) => {
    const label = named ? [hostNames(hosts, abridge)] : [];
    return block.rows.map((row) => [...label, ...row]);
  });
  if (!abridge) return [...caption, { kind: "table", table: { columns, rows } }];
  const tables = variants.map(({ block }) => block);
  const shown = rows.length > SHOWN.wholeTable ? sampleRows(tables, rows) : rows;
  const rest = shown.length < rows.length ? [omitted(rows.length - shown.length, "row", abridge)] : [];
  return [...caption, { kind: "table", table: { columns, rows: withoutRepeats(shown) } }, ...rest];
}

/** Keeps the start of a diff, and the end of a command's output. */
function shortenCode(block: Block, hint: string): Block[] {
  if (block.kind === "item")
    return [{ ...block, body: block.body?.flatMap((own) => shortenCode(own, hint)) }];
  if (block.kind !== "code") return [block];
  if (block.language === "diff") {
    const more = diffLinesOf(block.text).length - SHOWN.diffLines;
    return [{ ...block, abridgedTo: SHOWN.diffLines }, ...(more > 0 ? [omitted(more, "line", hint)] : [])];
  }
  const lines = block.text.trimEnd().split("\n");
  const kept = lines.slice(-SHOWN.outputLines).map((line) => startOf(line, SHOWN.outputLineLength));
  const more = lines.length - kept.length;
  return [...(more > 0 ? [omitted(more, "line", hint)] : []), { ...block, text: kept.join("\n") }];
}

/** Groups the hosts' blocks that differ at most in their numbers or rows, keeping each host's order. */
function groupSimilar(hosts: HostBlocks[]): SharedBlock[][] {
  const shared = sortedBy(hosts, ({ host }) => host)
    .flatMap(({ host, blocks }) => {
      const seen = occurrences();
      return blocks.map((block, position) => {
        const kind = kindOf(block);
        return { host, block, position, key: `${seen(kind)} ${kind}` };
      });
    })
    .sort((a, b) => a.position - b.position);
  return [...groupBy(shared, ({ key }) => key).values()].map((alike) =>
    [...groupBy(alike, ({ block }) => JSON.stringify(block)).values()].map((equal) => ({
      hosts: equal.map(({ host }) => host),
      block: equal[0].block,
    })),
  );
}

function tooManyToList(variants: SharedBlock[]): boolean {
  return variants.length > SHOWN.variants || variants.some(({ hosts }) => areScattered(hosts));
}

function heightOf(blocks: Block[]): number {
  return blocks.reduce((sum, block) => {
    if (block.kind === "code") return sum + block.text.split("\n", block.abridgedTo).length;
    return sum + 1 + (block.kind === "item" ? heightOf(block.body ?? []) : 0);
  }, 0);
}

/** Merges the blocks of many hosts, so that equal ones are shown once. */
export function foldBlocks(hosts: HostBlocks[], folding: FoldOptions): Block[] {
  const { abridge, nameHosts, delegated } = folding;
  const isNamed = (shared: SharedBlock) => nameHosts === true || shared.hosts.length < hosts.length;
  const folded: Block[] = [];
  const hidden: SharedBlock[] = [];
  let named = 0;
  for (let variants of groupSimilar(hosts)) {
    const tables = variants.flatMap(({ hosts, block }) =>
      block.kind === "table" ? { hosts, block: block.table } : [],
    );
    const first = variants[0]?.block;
    if (tables.length > 0) {
      folded.push(...joinTables(tables, variants.some(isNamed), folding));
      continue;
    }
    if (abridge && first?.kind === "item" && tooManyToList(variants)) {
      const text = mergeNumbers(variants.map(({ block }) => (block as Item).text));
      variants = [{ hosts: variants.flatMap(({ hosts }) => hosts), block: { ...first, text } }];
    }
    for (const shared of variants) {
      if (abridge && isNamed(shared) && named >= SHOWN.namedLines) {
        hidden.push(shared);
        continue;
      }
      const own =
        shared.block.kind === "item"
          ? forEachHost(
              shared.block,
              shared.hosts.length,
              shared.block.each && delegated ? "for" : shared.block.each,
            )
          : shared.block;
      const block = isNamed(shared) ? { ...own, hosts: hostNames(shared.hosts, abridge) } : own;
      const shown = abridge ? shortenCode(block, abridge) : [block];
      if (isNamed(shared)) named += heightOf(shown);
      folded.push(...shown);
    }
  }
  if (hidden.length === 0) return folded;
  const others = hostNames([...new Set(hidden.flatMap(({ hosts }) => hosts))], abridge);
  return [...folded, item(`${hidden.length} more in all, on ${others}`, { mark: "waiting", note: abridge })];
}

/** Folds things that each belong to a host. */
export function foldByHost<Thing>(
  things: Iterable<Thing>,
  hostOf: (thing: Thing) => string,
  describe: (thing: Thing) => Block[],
  folding: FoldOptions,
): Block[] {
  const hosts = [...groupBy(things, hostOf)].map(([host, own]) => ({ host, blocks: own.flatMap(describe) }));
  return foldBlocks(hosts, folding);
}
