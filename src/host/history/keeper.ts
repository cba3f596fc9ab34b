/** Which version of a run a keeper has. */
export interface Head {
  run: string;
  /** The journal's length in bytes, and the checksum and logical time of its last line. */
  length: number;
  crc: string;
  at: string;
  /** The run is under way, or was left unfinished. */
  open: boolean;
  /** The checksum of the run's other files. */
  copies: string;
}

/** How far a run's journal had got when it was pruned. */
export type PrunedRun = Pick<Head, "run" | "length" | "at">;

export interface Listing {
  heads: Map<string, Head>;
  /** The runs that it has, and whose heads are damaged or cannot be read. */
  unreadable: Set<string>;
  pruned: Map<string, PrunedRun>;
  /** Runs with ids up to this one may have been pruned too long ago to be in `pruned`. */
  olderPrunedUpTo?: string;
  isRoots: boolean;
  /** The login is not root's, and root may have a history of its own there. */
  rootMayHaveMore: boolean;
}

export interface KeptRun {
  head: Head;
  journal: Buffer;
  /** The run's other files, packed. */
  copies: string;
}

export interface Addition {
  /** What the keeper must have for it to be made. */
  expected?: Head;
  head: Head;
  /** Where `lines` go in the journal. From 0, they replace what is there, which is kept beside it. */
  offset: number;
  lines: Buffer;
  /** Needed only if they are not those of `expected`. */
  copies?: string;
}

/** A host that keeps copies of the site's runs. It knows nothing of what is in them. */
export interface Keeper {
  /** Throws if others could write to the history. */
  list(): Promise<Listing>;
  /** Undefined if it lacks the run. With `after-prune`, it first waits for a prune that is under way. */
  head(run: string, when?: "after-prune"): Promise<Head | undefined>;
  /** Throws if others could write to the run. */
  fetch(run: string): Promise<KeptRun>;
  /** Gives the head that the keeper has afterwards, which is another if it did not have the expected one. */
  add(addition: Addition): Promise<Head | undefined>;
  prune(runs: PrunedRun[]): Promise<void>;
  /** Those that a listing leaves out. */
  olderPruned(): Promise<PrunedRun[]>;
  /** Its host has answered another login, in this boot. */
  noteBoot?(boot: string): void;
}
