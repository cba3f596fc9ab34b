import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../../base/limits.ts";
import { sh } from "../../../base/shell.ts";
import { FileTooLarge, type HostReader } from "../../../host/reader.ts";
import { bytesOf, listing } from "../../../host/replies/output.ts";
import { firstMatch } from "../../../template/index.ts";
import { fromBytes } from "./text.ts";

const MiB = 1024 * 1024;
const MIB_AT_ONCE = 8;

/** How much of a large file a match can count on seeing, before and after its start. */
const REACH = MiB;

/** Whole lines of a file. */
export interface Piece {
  text: string;
  isLast: boolean;
}

async function* piecesOfLarge(host: HostReader, path: string): AsyncGenerator<Piece> {
  let rest = Buffer.alloc(0);
  for (let skip = 0, isLast = false; !isLast; skip += MIB_AT_ONCE) {
    // A log that is rotated away meanwhile just ends.
    const read = sh`[ ! -e ${path} ] || exec dd if=${path} bs=${MiB} skip=${skip} count=${MIB_AT_ONCE}`;
    const chunk = bytesOf(await host.run(listing(read)), `read ${path}`);
    isLast = chunk.length < MIB_AT_ONCE * MiB;
    const bytes = Buffer.concat([rest, chunk]);
    const end = isLast ? bytes.length : bytes.lastIndexOf("\n") + 1;
    rest = bytes.subarray(end);
    if (rest.length > LIMITS.editedFileBytes)
      throw new TaskFailure(
        `cannot search ${path}: it has a line of more than ${formatBytes(LIMITS.editedFileBytes)}`,
      );
    yield { text: fromBytes(bytes.subarray(0, end)), isLast };
  }
}

/** The text of a file of any size, following a link. It has no pieces if it is absent. */
export async function* piecesOf(host: HostReader, path: string): AsyncGenerator<Piece> {
  try {
    const { type, content = Buffer.alloc(0) } = await host.path(path, { content: true, follow: true });
    if (type !== "absent") yield { text: fromBytes(content), isLast: true };
  } catch (error) {
    if (!(error instanceof FileTooLarge) || host.isPlanned?.(error.path)) throw error;
    yield* piecesOfLarge(host, error.path);
  }
}

/** The first match in the pieces, as if they were one text. `tidy` rewrites each before the search. */
export async function firstMatchIn(
  pieces: AsyncIterable<Piece>,
  regex: RegExp,
  tidy = (text: string) => text,
): Promise<RegExpExecArray | null> {
  let [window, from] = ["", 0];
  for await (const { text, isLast } of pieces) {
    window += tidy(text);
    // Near the window's end, `$` or a repeat would take it for the file's. That part is searched next time.
    const match = firstMatch(window, regex, from);
    if (match && (isLast || match.index < window.length - REACH)) return match;
    window = window.slice(-2 * REACH);
    from = Math.max(0, window.length - REACH);
  }
  return null;
}
