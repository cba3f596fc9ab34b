import { Field, textList } from "../fields.ts";

/** What a task's `extra_opts` come to. */
export interface TarOptions {
  /** Those that select or rename, which tar is given. */
  choosing: string[];
  sameOwner?: boolean;
  samePermissions?: boolean;
}

const TAKES_VALUE = /^--(strip|strip-components|transform|xform|exclude)$/;
const CHOOSES =
  /^--(strip(-components)?=\d+|(transform|xform|exclude)=.+|(no-)?(wildcards|wildcards-match-slash|anchored|ignore-case))$/s;
/** The compression is told from the archive itself. */
const NEEDLESS = /^(-[zJv]|--(gzip|gunzip|bzip2|xz|zstd|verbose))$/;

/** Gives the option whose effect a plan could not show, if there is one. */
function readOptions(words: string[]): TarOptions | string {
  const options: TarOptions = { choosing: [] };
  for (let at = 0; at < words.length; at++) {
    const first = words[at] ?? "";
    const word = TAKES_VALUE.test(first) ? `${first}=${words[++at] ?? ""}` : first;
    if (CHOOSES.test(word)) options.choosing.push(word);
    else if (/^--(no-)?same-owner$/.test(word)) options.sameOwner = !word.startsWith("--no");
    else if (/^(-p|--(no-same|same|preserve)-permissions)$/.test(word))
      options.samePermissions = !word.startsWith("--no");
    else if (!NEEDLESS.test(word)) return word;
  }
  return options;
}

const KNOWN =
  "--strip-components, --transform, --exclude, --wildcards, --anchored, --no-same-owner and --no-same-permissions";
const words = textList(`Options for tar: ${KNOWN}.`);

export const tarOptions = new Field<TarOptions>((value) => {
  const given = words.check(value);
  if (given.problem !== undefined) return given;
  const options = readOptions(given.value.filter(Boolean));
  if (typeof options !== "string") return { value: options };
  return { problem: `cannot have ${options}, whose effect no plan could show; it takes ${KNOWN}` };
}, words.traits);
