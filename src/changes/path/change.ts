import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import { pathStateSchema } from "../../host/path-state.ts";
import type { PathInfo } from "../../host/reader.ts";
import { type Entries, entriesSchema } from "./entries.ts";

/** What is left out is kept, or for a new path is the host's default. */
export interface Attributes {
  mode?: number;
  uid?: number;
  gid?: number;
}

/** Content of any size, which the host gets for itself. Nothing is written unless it has the sum. */
export interface Stream {
  /** Prints it. */
  print: Command;
  sum: string;
  size?: number;
  /** Says for people what it is and where it comes from. */
  about: string;
}

/**
 * A path keeps its type, appears or goes; to change its type, plan a removal and then a creation.
 * The folder above a new path must exist by then.
 */
export interface PlannedPath {
  kind: "path";
  /** As inspected. To write a file that exists, it must have been read with its content or its sum. */
  before: PathInfo;
  after:
    | { type: "absent" }
    /** With `twin`, a new path is a hard link of that file, and the rest only describes it. */
    | ({ type: "file"; content?: Buffer; stream?: Stream; twin?: string } & Attributes)
    | ({ type: "directory" | "other" } & Attributes)
    | ({ type: "link"; target: string } & Omit<Attributes, "mode">);
  /** Checks the new content, whose temporary path is in `"$1"`, before it takes the file's place. */
  validate?: Command;
  /** Keeps the content out of diffs. */
  secret?: boolean;
  /**
   * Each plan makes other content, which fits only the rest of that plan, as a new key fits its certificate.
   * So a plan that follows an interrupted one writes it again.
   */
  generated?: boolean;
  /** For a removal, if the module has surveyed it along with its other reads, to save a round trip. */
  survey?: Survey;
  /** For a file that is a list: the entries that change. The undo then keeps what others do to the rest. */
  entries?: Entries;
}

const lossSchema = z.object({
  /** What shows after an undo whether it is still lost. For `final` and `unread`, nothing does. */
  type: z.enum(["capability", "mode", "socket", "open", "final", "unread"]),
  what: z.string(),
  /** The process that has a file open. */
  pid: z.number().optional(),
});

/** Something that an undo cannot bring back. */
export type Loss = z.infer<typeof lossSchema>;

/** The path with `name` added is the same file as `twin`. */
const hardLinkSchema = z.object({ name: z.string(), twin: z.string() });

export type HardLink = z.infer<typeof hardLinkSchema>;

export type Survey = Pick<PathChange, "losses" | "links">;

export const pathChangeSchema = z.object({
  kind: z.literal("path"),
  path: z.string(),
  /** Where it really is, if a link is among its folders. */
  realPath: z.string().optional(),
  before: pathStateSchema,
  after: pathStateSchema,
  /** Whether the content is written, and not only the mode or owner. */
  written: z.boolean(),
  generated: z.boolean().optional(),
  /** The old or the new content may be too large to read, so only the host works out its sum. */
  large: z.boolean().optional(),
  /** Stands for the diff of content that was streamed. */
  about: z.string().optional(),
  /** The file that the new path is a hard link of. */
  twin: z.string().optional(),
  /** Unified hunks, without file headers. Absent for secret or binary content. */
  diff: z.string().optional(),
  losses: z.array(lossSchema).optional(),
  /** The hard links that a copy to the backups' disk breaks, and its undo makes again. */
  links: z.array(hardLinkSchema).optional(),
  /** With the checksum of those entries as the change leaves them. */
  entries: entriesSchema.extend({ sum: z.string() }).optional(),
});

export type PathChange = z.infer<typeof pathChangeSchema>;

/** The content that a planned change writes, if it writes any. */
export function contentOf({ before, after }: PlannedPath): Buffer | undefined {
  if (after.type !== "file" || after.stream || after.twin !== undefined) return undefined;
  if (before.type === "absent") return after.content ?? Buffer.alloc(0);
  return after.content && !before.content?.equals(after.content) ? after.content : undefined;
}

export const streamOf = ({ after }: PlannedPath) => (after.type === "file" ? after.stream : undefined);
