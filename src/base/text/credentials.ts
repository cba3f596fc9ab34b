// A configuration file's passwords are not known to a run, so they are told by where they stand.

export const CREDENTIAL = "‹credential›";

const pattern = (source: string) => new RegExp(source, "dgi");
const raw = String.raw;

/** The end of a key, as in `db_password` or `apiKey`. A key that goes on, as `password_file`, is none. */
const KEY = `(?:${[
  "(?<!no|getent_)passw(?:or)?d",
  "passphrase|secret|token|credentials?|requirepass|masterauth|authtok|(?:bind|root)pw|psk",
  "(?:api|auth|secret|access|private|encryption|preshared)[_-]?key",
  // In nginx, these name a server.
  "(?<![a-z]|(?:proxy|cgi|uwsgi|grpc|memcached)_)pass",
  "(?<=[_.-])pwd?",
].join("|")})`;
const QUOTED = raw`"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`;
const WORD = raw`(?<value>${QUOTED}|(?:\\.|\S)+)`;
/** What may stand before the key that a line is about. */
const LEAD = raw`^[\s#;/-]*(?:export\s+)?["']?[\w.-]{0,80}?`;
const ASSIGNS = raw`["']?\]?\s*(?:=>|:=|[=:])\s*`;

const VALUES = [
  raw`${LEAD}${KEY}${ASSIGNS}(?<value>(?:${QUOTED})(?=[\s,;]|$)|\S(?:.*\S)?)`,
  raw`${KEY}${ASSIGNS}(?<value>${QUOTED}|[^\s"']+)`,
  // With more words, it is prose or a line of PAM's.
  raw`${LEAD}${KEY}\s+(?![=:])(?<value>${QUOTED}|\S+?);?(?:\s+[#!].*|\s*)$`,
  raw`(?<![^\s"'=])--[\w-]{0,80}?${KEY}\s+(?!-)${WORD}`,
  raw`<[\w.:-]{0,80}?${KEY}>(?<value>[^<]+)<`,
  raw`\bstats\s+auth\s+[^\s:]*:${WORD}`,
  // HAProxy's userlist, and a .netrc.
  raw`^[\s#]*(?:user|machine|default|login)\s.*?(?<=\s)(?:insecure-)?password\s+${WORD}`,
  // A URL may list several servers, each with its own user.
  raw`(?:://|(?<=@[\w.:-]{1,255}),)[^\s/:@,]*:(?<value>(?:(?!,[\w.-]*:)[^\s/"'])+)@`,
  raw`\bauthorization\b[\s:="'\\]{1,8}(?:basic|bearer)\\?\s+(?<value>[^\s"']+)`,
  raw`(?<value>\$(?:[1567y]|2[abxy]?|gy|apr1|md5|sha1|argon2(?:id?|d)|scrypt|pbkdf2[\w-]*)\$[\w./+=,$-]{20,})`,
  raw`\{(?:s?sha\d*|s?md5|crypt)\}(?<value>[\w./+=$]{13,})`,
].map(pattern);

/** A switch, a path, a reference to a value that is kept elsewhere, or the start of a nested one. */
const ORDINARY = [
  /^(?:|yes|no|true|false|on|off|none|null|~|[01*]|required|optional|[{[]|\{\}|\[\]|[|>][+-]?)[,;]?$/i,
  /^(?:file:\/*|~|\.\.?)?\/(?:etc|run|var|usr|opt|srv|home|root|tmp|mnt|dev|proc|data|secrets?|\.\w+)\/[\w./@%-]+[,;]?$/,
  /^(?:\$\{\w+\}|\$[A-Z_]+|\{\{[^{}]*\}\}|‹[^›]*›)[,;]?$/,
  // The sources of nsswitch.conf's `passwd`.
  /^(?:files|compat|sss)(?:\s|$)/,
];

/** `key` is where the match begins, and the value lies between `from` and `to`. */
function* valuesIn(line: string, values: RegExp): Generator<{ key: number; from: number; to: number }> {
  for (const { index, indices } of line.matchAll(values)) {
    const [from = 0, to = 0] = indices?.groups?.value ?? [];
    const quotes = /^(["']).*\1$/s.test(line.slice(from, to)) ? 1 : 0;
    const value = line.slice(from + quotes, to - quotes);
    if (!ORDINARY.some((form) => form.test(value)))
      yield { key: index, from: from + quotes, to: to - quotes };
  }
}

function hideValues(line: string, values: RegExp): string {
  let [hidden, at] = ["", 0];
  for (const { from, to } of valuesIn(line, values)) {
    hidden += line.slice(at, from) + CREDENTIAL;
    at = to;
  }
  return hidden + line.slice(at);
}

/** The line's credentials, each with its key: a password alone may be a common word, such as `postgres`. */
export function credentialsInLine(line: string): string[] {
  return VALUES.flatMap((values) => [...valuesIn(line, values)].map(({ key, to }) => line.slice(key, to)));
}

const OPENS_BLOCK = new RegExp(raw`${KEY}["']?:\s*[|>][+-]?\s*$`, "i");
const NAMES_VARIABLE = new RegExp(raw`^[\s-]*name:\s*["']?[\w.-]*${KEY}["']?\s*$`, "i");
const ITS_VALUE = pattern(raw`^\s*value:\s*(?<value>\S(?:.*\S)?)`);
const indentOf = (line: string) => line.search(/[^\s-]|$/);

/** Unified hunks without the values that are plainly credentials. Every line keeps its place and its sign. */
export function hideCredentials(diff: string): string {
  // In YAML a value may follow its key's line: as a block, or as the `value` of a variable's `name`.
  let blockIndent = Number.POSITIVE_INFINITY;
  let isNamed = false;
  const hideLine = (line: string): string => {
    if (line.trim() === "") return line;
    const indent = line.search(/\S/);
    if (indent > blockIndent) return line.slice(0, indent) + CREDENTIAL;
    blockIndent = OPENS_BLOCK.test(line) ? indentOf(line) : Number.POSITIVE_INFINITY;
    const hidden = (isNamed ? [ITS_VALUE, ...VALUES] : VALUES).reduce(hideValues, line);
    isNamed = NAMES_VARIABLE.test(line) || (isNamed && /^\s*value:/.test(line));
    return hidden;
  };
  // A placeholder is one word to the patterns. No file that has a diff holds a NUL.
  return diff
    .replace(/‹[^‹›\n]*›/g, (placeholder) => placeholder.replaceAll(" ", "\0"))
    .replace(/(?<=^|\n)([ +-])([^\r\n]*)/g, (_, sign: string, line: string) => sign + hideLine(line))
    .replaceAll("\0", " ");
}

/** Whether hiding credentials could have made `hidden` of the line. */
export function standsFor(hidden: string, line: string): boolean {
  const [first = "", ...rest] = hidden.split(CREDENTIAL);
  const last = rest.pop();
  if (last === undefined) return hidden === line;
  let at = line.startsWith(first) ? first.length : -1;
  for (const piece of rest)
    at = at < 0 || !line.includes(piece, at) ? -1 : line.indexOf(piece, at) + piece.length;
  return at >= 0 && line.slice(at).endsWith(last);
}

const NAME = new RegExp(`${KEY}s?$`, "i");

/** Whether a variable, key or file of this name is plainly a credential. */
export const isCredentialName = (name: string) => NAME.test(name);

/** Whether a value under such a name is the credential itself. */
export const isCredentialValue = (value: string) => !ORDINARY.some((form) => form.test(value));

const MAY_HOLD_ONE = /pass|secret|token|credential|auth|pw|psk|key|@|\$\w+\$|\{(?:s?sha|s?md5|crypt)/i;
/** A template's tag, or what a shell puts in. */
const SUBSTITUTION = /\{\{[^\n]{0,500}?\}\}|\$\([^\n]{0,500}\)|\$\{[^\n}]{0,500}\}/g;
const SHELL_VARIABLE = /(?<=[=\s"':])\$\w+(?![\w$])/g;

const asDiff = (text: string) => text.replace(/^/gm, " ");

const SECRET_KIND = /(?<![\w-])["']?kind["']?\s*:\s*["']?Secret(?![\w-])/;
const SECRET_DATA = /(?<![\w.-])["']?(?:data|stringData)["']?\s*:/g;
const FLOW_MAPPING = /\s*\{([^}]*)/y;
const STATEMENT = /\{[%#][^\n]{0,500}?[%#]\}/g;
const NOT_A_VALUE = /(?:^|,)\s*["']?[\w.-]*["']?\s*:|^\s*#.*|[|>][+-]?\d?$/gm;

/** Whether a template's tag has its value written in it, as `{{ 'sesame' | b64encode }}` has. */
export const spellsValue = (text: string) => /\{\{[-\s(]*["'][^"']/.test(text);

/** The mapping under the key that lies between `from` and `to`. */
function mappingAfter(text: string, from: number, to: number): string {
  FLOW_MAPPING.lastIndex = to;
  const flow = FLOW_MAPPING.exec(text)?.[1];
  if (flow !== undefined) return flow;
  const column = from - text.lastIndexOf("\n", from) - 1;
  const end = new RegExp(`\\n {0,${column}}[^\\s#]|$`, "g");
  end.lastIndex = to;
  return text.slice(to, end.exec(text)?.index);
}

/** Whether it is a Kubernetes Secret with a value that no template puts in. Its keys may have any name. */
function isFilledSecret(whole: string): boolean {
  if (!SECRET_KIND.test(whole)) return false;
  const text = whole.replace(SUBSTITUTION, (tag) => (spellsValue(tag) ? "value" : "")).replace(STATEMENT, "");
  return [...text.matchAll(SECRET_DATA)].some(({ 0: key, index }) =>
    /[^\s"',]/.test(mappingAfter(text, index, index + key.length).replace(NOT_A_VALUE, "")),
  );
}

/** Whether a file's text, which may be a template or a script, has a credential written in it. */
export function holdsCredential(text: string): boolean {
  if (!MAY_HOLD_ONE.test(text)) return false;
  const written = text.replace(SUBSTITUTION, "$$X");
  const diff = asDiff(text.startsWith("#!") ? written.replace(SHELL_VARIABLE, "$$X") : written);
  return hideCredentials(diff) !== diff || isFilledSecret(text);
}

/** A whole file's text without its credentials. */
export function withoutCredentials(text: string): string {
  return holdsCredential(text) ? hideCredentials(asDiff(text)).replace(/^ /gm, "") : text;
}
