import { fitsPattern, type Line, type Section, titleOf, type Word } from "./parse.ts";

/** Text to put in place of a stretch of the file. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** One section's or server's setting: the value that is in effect, and how to give it another. */
export interface Slot {
  owner: string;
  /** Undefined if it is set nowhere; empty for a keyword that takes no value. */
  value?: string;
  /** The lines that bear on it. */
  lines: Line[];
  write(value: string): Splice;
}

/** How many words come before the options. */
const OPTIONS_START: Record<string, number> = {
  "default-server": 1,
  bind: 2,
  server: 3,
  "server-template": 4,
};
/** Options whose value is a name of the author's, which may look like another option. */
const TAKES_A_NAME = new Set([
  "cookie",
  "track",
  "resolvers",
  "namespace",
  "verifyhost",
  "agent-send",
  "redir",
]);

const keywordOf = (line: Line) => line.words[0].text;
const phrase = (...parts: string[]) => parts.filter(Boolean).join(" ");
const endOfWords = (line: Line) => (line.words.at(-1) as Word).end;
const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

function inheritedLines({ defaults }: Section): Line[] {
  return defaults ? [...inheritedLines(defaults), ...defaults.lines] : [];
}

function replacement(line: Line, words: Word[], value: string): Splice {
  const [first] = words;
  if (!first) return insertion(endOfWords(line), ` ${value}`);
  return { start: first.start, end: (words.at(-1) as Word).end, text: value };
}

/** A setting that has a line of its own. What is inherited gets a new line, so no other section changes. */
export function sectionSlot(section: Section, setting: string, lineBreak: string): Slot {
  const keywords = setting.split(" ");
  const lines = [...inheritedLines(section), ...section.lines].filter((line) =>
    keywords.every((keyword, index) => line.words[index]?.text === keyword),
  );
  const deciding = lines.at(-1);
  const words = deciding?.words.slice(keywords.length);
  return {
    owner: titleOf(section),
    value: words?.map((word) => word.text).join(" "),
    lines: [section.header, ...lines],
    write(value) {
      if (deciding && words && section.lines.includes(deciding)) return replacement(deciding, words, value);
      const indent = section.lines[0]?.indent ?? "    ";
      return insertion(section.header.end, `${lineBreak}${indent}${phrase(setting, value)}`);
    },
  };
}

const opposes = (word: string, option: string) =>
  word === `no-${option}` || option === `no-${word}` || [word, option].sort().join() === "disabled,enabled";

/** Where the option last stands on the line, or -1 if it does not, or is taken back. */
function optionIndex(line: Line, option: string): number {
  let found = -1;
  for (let index = OPTIONS_START[keywordOf(line)] ?? 0; index < line.words.length; index++) {
    const text = line.words[index]?.text ?? "";
    if (text === option) found = index;
    else if (opposes(text, option)) found = -1;
    if (TAKES_A_NAME.has(text)) index++;
  }
  return found;
}

export function serverLines(section: Section): Line[] {
  return section.lines.filter((line) => ["server", "server-template"].includes(keywordOf(line)));
}

export const serverName = (line: Line) => line.words[1]?.text ?? "";

/** An option of servers. A server's own line decides, or else the last `default-server` above it that has it. */
export function serverSlots(section: Section, pattern: string, option: string, takesValue: boolean): Slot[] {
  const sharing = [...inheritedLines(section), ...section.lines].filter(
    (line) => keywordOf(line) === "default-server" && optionIndex(line, option) >= 0,
  );
  const all = serverLines(section);
  const servers = all.filter((line) => fitsPattern(serverName(line), pattern));
  const own = new Set(section.lines);
  return servers.map((server) => {
    const lines = sharing.filter((line) => !own.has(line) || line.number < server.number);
    if (optionIndex(server, option) >= 0) lines.push(server);
    const deciding = lines.at(-1);
    const next = deciding ? optionIndex(deciding, option) + 1 : 0;
    const words = deciding?.words.slice(next, takesValue ? next + 1 : next);
    return {
      owner: `server ${section.name}/${serverName(server)}`,
      value: words?.map((word) => word.text).join(" "),
      lines: [section.header, server, ...lines],
      write(value) {
        // A shared line is edited only if all that it reaches are meant.
        const ours =
          deciding === server ||
          (servers.length === all.length && deciding !== undefined && own.has(deciding));
        if (deciding && words && ours) return replacement(deciding, words, value);
        return insertion(endOfWords(server), ` ${phrase(option, value)}`);
      },
    };
  });
}

/** An option of the `bind` lines whose address is `address`, or with `*` of all. */
export function bindSlots(section: Section, address: string, option: string, takesValue: boolean): Slot[] {
  const binds = section.lines.filter(
    (line) => keywordOf(line) === "bind" && (address === "*" || line.words[1]?.text === address),
  );
  return binds.map((bind) => {
    const next = optionIndex(bind, option) + 1;
    const words = next > 0 ? bind.words.slice(next, takesValue ? next + 1 : next) : undefined;
    return {
      owner: `bind ${bind.words[1]?.text}`,
      value: words?.map((word) => word.text).join(" "),
      lines: [section.header, bind],
      write: (value) =>
        words ? replacement(bind, words, value) : insertion(endOfWords(bind), ` ${phrase(option, value)}`),
    };
  });
}
