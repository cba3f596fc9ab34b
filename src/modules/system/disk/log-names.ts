import { posix } from "node:path";

// Which files of a log folder are logs. What is in doubt is not, since nothing brings it back.

const SYSLOG =
  /^(messages|syslog|localmessages|warn|debug|secure|cron|firewall|maillog|mail(\.(info|warn|err))?)$/;
/** LevelDB and RocksDB name their write-ahead logs so. */
const DATABASE = /^\d{6,}\.log$/;
const PACKED = /\.(gz|xz|bz2|zst|lz4)$/;
const DATE = String.raw`20\d\d-?[01]\d-?[0-3]\d(?:[-_T]?[\d.-]*\d)?`;
/** `messages.1`, `messages-20240131`, a pod's `0.log.20240131-120000`, and `api-2024-01-31T12-00-00.000.log`. */
const ROTATED = new RegExp(
  String.raw`^(.*?\D)(?:\.\d{1,3}|\.old)$|^(.+?)[-._]${DATE}$|^(.+?)-${DATE}(?<=T.*)(\.log)$`,
  "s",
);

export function isLogName(path: string): boolean {
  const name = posix.basename(path);
  return SYSLOG.test(name) || (/[._]log$/.test(name) && !DATABASE.test(name));
}

/** The log that a file would be an older part of. */
export function rotatedFrom(path: string): string | undefined {
  const match = ROTATED.exec(posix.basename(path).replace(PACKED, ""));
  return match ? posix.join(posix.dirname(path), match.slice(1).join("")) : undefined;
}

export const isPacked = (path: string) => PACKED.test(path);

/** A file that journald has closed for good. It has the others mapped, and would crash if one were emptied. */
export const isArchivedJournal = (path: string) => /@[0-9a-f-]+\.journal~?$/.test(path);
