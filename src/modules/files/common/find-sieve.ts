// The tests that `find` makes on the host, so that a large folder need not cross the network. They may let too
// much through, as the runner sifts again, but never too little, in GNU's find or busybox's, in any locale.

interface Criteria {
  file_type: "file" | "directory" | "link" | "any";
  patterns: string[];
  excludes: string[];
  use_regex: boolean;
  hidden: boolean;
  follow: boolean;
  age?: number;
  age_stamp: "mtime" | "atime" | "ctime";
  size?: number;
}

const TYPES = { file: "f", directory: "d", link: "l" };
/** From here on, a pattern may mean something else to `find` than to Python. */
const UNSURE = /[?[\\].*/s;

const LITERAL = /[\w ,:=@%-]|\\[.+()$^-]/.source;
const ANY_OTHER = /[.$^]|\\[dDwWsSb]|\[(?!\^?\])[^\]\\[]+\]/.source;
const REPEAT = /(?:[*+?]|\{\d*,?\d*\})+/.source;
const ATOM = new RegExp(`(?:(${LITERAL})|${ANY_OTHER})(${REPEAT})?`, "gy");

/** A pattern for `-name` that fits every name which the expression matches: its plain characters, up to its first group. */
export function globAround(regex: string): string {
  // An alternative or a flag may take back what came before it.
  if (/\||\(\?/.test(regex)) return "*";
  const atoms = [...regex.replace(/^\^/, "").matchAll(ATOM)];
  const parts = atoms.map(([, literal, repeat]) => (literal && !repeat ? literal.slice(-1) : "*"));
  return `${parts.join("")}*`.replace(/\*+/g, "*");
}

function byName({ patterns, excludes, use_regex, hidden }: Criteria): string[] {
  const wanted = patterns.map((pattern) => (use_regex ? globAround(pattern) : pattern.replace(UNSURE, "*")));
  const unwanted = use_regex ? [] : excludes.filter((pattern) => !UNSURE.test(pattern));
  return [
    ...(wanted.length > 0 ? ["(", ...wanted.flatMap((name) => ["-o", "-name", name]).slice(1), ")"] : []),
    ...[...(hidden ? [] : [".*"]), ...unwanted].flatMap((name) => ["!", "-name", name]),
  ];
}

/** With a minute to spare, since the two programs round in different directions. */
function byAge({ age, age_stamp }: Criteria): string[] {
  // Not every find has -amin and -cmin.
  if (age === undefined || age_stamp !== "mtime") return [];
  if (age < 0) return ["!", "-mmin", `+${Math.ceil(-age / 60) + 1}`];
  const minutes = Math.floor((age - 1) / 60) - 1;
  return minutes < 0 ? [] : ["-mmin", `+${minutes}`];
}

function bySize({ size }: Criteria): string[] {
  if (!size) return [];
  return ["(", "!", "-type", "f", "-o", "-size", size < 0 ? `-${1 - size}c` : `+${size - 1}c`, ")"];
}

export function sieve(criteria: Criteria): string[] {
  const { file_type, follow } = criteria;
  // Under `follow`, find would judge a link by its target, and Ansible judges the link.
  if (follow) return byName(criteria);
  const type = file_type === "any" ? [] : ["-type", TYPES[file_type]];
  return [...type, ...byName(criteria), ...byAge(criteria), ...bySize(criteria)];
}
