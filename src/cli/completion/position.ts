import type { Argument, Command, Option } from "commander";

/** Where the cursor stands in a command line. */
export interface Position {
  command: Command;
  /** What the word under the cursor is a value for, if anything. */
  slot?: Option | Argument;
  /** That value, or that word, so far. */
  typed: string;
  /** The earlier values, by the name of their option or argument. */
  given: Map<string, string[]>;
}

/** The words of an unfinished shell line, unquoted. The last is the one being typed, and may be empty. */
export function splitLine(line: string): string[] {
  const words = [""];
  for (const [piece] of line.trimStart().matchAll(/\s+|'[^']*'?|"[^"]*"?|\\?./gs)) {
    if (/^\s/.test(piece)) words.push("");
    else words.push(words.pop() + piece.replace(/^(['"])(.*?)\1?$|^\\/s, "$2"));
  }
  return words;
}

function optionNamed(command: Command, flag: string): Option | undefined {
  return command.options.find(({ short, long, required }) => required && (flag === short || flag === long));
}

/** Undefined after `--`, where the words are another program's. */
export function locate(program: Command, words: string[]): Position | undefined {
  const given = new Map<string, string[]>();
  let command = program;
  let option: Option | undefined;
  let operands = 0;
  const parts = words.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const typed = parts.pop() ?? "";
  const argument = () => {
    const last = command.registeredArguments.at(-1);
    return command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  };
  for (const word of parts) {
    if (word === "--") return undefined;
    if (!option && word.startsWith("-")) {
      option = optionNamed(command, word);
      continue;
    }
    const inner = option ? undefined : command.commands.find((own) => own.name() === word);
    const name = (option ?? argument())?.name();
    if (inner) command = inner;
    else if (name) given.set(name, [...(given.get(name) ?? []), word]);
    if (!inner && !option) operands++;
    option = undefined;
  }
  return { command, slot: option ?? (typed.startsWith("-") ? undefined : argument()), typed, given };
}
