import { setImmediate as nextTurn } from "node:timers/promises";
import gather from "../../../src/modules/system/facts/scripts/sections.sh?raw";
import { NotFaked } from "./not-faked.ts";
import { Ended } from "./process.ts";

/** The words that are no options. An option that is not among `known` fails the test. */
function operands(words: string[], ...known: string[]): string[] {
  const unknown = words.find((word) => word.startsWith("-") && word !== "--" && !known.includes(word));
  if (unknown) throw new NotFaked(`the option ${unknown} in "${words.join(" ")}"`);
  return words.filter((word) => !word.startsWith("-"));
}

function holds(words: string[], { files }): boolean {
  const [first, second, third] = words;
  if (first === "!") return !holds(words.slice(1), { files });
  if (words.length === 2 && first === "-e") return files.has(files.follow(second));
  if (words.length === 3 && second === "=") return first === third;
  if (words.length === 3 && second === "!=") return first !== third;
  throw new NotFaked(`the test "${words.join(" ")}"`);
}

function cat(words, { input, out, err }, { host }) {
  const paths = operands(words);
  if (paths.length === 0) out(input);
  for (const path of paths) {
    const content = host.files.read(path);
    if (content) out(content);
    else err(`cat: ${path}: No such file or directory\n`);
  }
  return paths.every((path) => host.files.read(path)) ? 0 : 1;
}

/** Less than a second is a poll, which ends when the host changes. A longer one only uses up the time limit. */
async function sleep([seconds], _, process) {
  if (Number(seconds) < 1) return process.host.nextChange();
  process.timeLeft -= Number(seconds);
  if (process.timeLeft < 0) throw new Ended(124, "late");
  return nextTurn();
}

/** Stand-ins for the programs that the tests' playbooks run. Each gives its exit code, or nothing for 0. */
export const PROGRAMS = {
  ":": () => 0,
  true: () => 0,
  false: () => 1,
  test: (words, _, { host }) => !holds(words, host),
  "[": (words, _, { host }) => !holds(words.slice(0, -1), host),
  echo: (words, { out }) => out(`${words.join(" ")}\n`),
  printf([format, text], { out }) {
    if (format !== "%s" && format !== "%s\\n") throw new NotFaked(`the format ${format}`);
    out(format === "%s" ? text : `${text}\n`);
  },
  base64(words, { input, out }) {
    if (words.join(" ") !== "-d") throw new NotFaked(`base64 ${words.join(" ")}`);
    out(Buffer.from(`${input}`, "base64"));
  },
  export: ([setting], _, { variables }) => void variables.set(...setting.split(/=(.*)/s, 2)),
  set: (words, _, { variables }) => void variables.set("1", operands(words)[0]),
  eval: (words, io, process) => process.evaluate(words.join(" "), io),
  command: (words, _, { programs }) => !Object.hasOwn(programs, operands(words.slice(0, 3), "-v")[0]),
  rb_exec_plain() {},
  setsid: ([, ...words], io, process) => process.call(words, io),
  async exec(words, io, process) {
    throw new Ended(await process.call(words, io));
  },
  exit([code]) {
    throw new Ended(Number(code));
  },
  sleep,
  cat,
  tee(words, { input, out }, { host }) {
    host.files[words.includes("-a") ? "append" : "write"](operands(words, "-a")[0], input);
    out(input);
  },
  grep(words, { out }, { host }) {
    const [pattern, path] = operands(words, "-q");
    const content = host.files.read(path);
    if (!content) return 2;
    const lines = `${content}`.split("\n").filter((line) => new RegExp(pattern).test(line));
    for (const line of words.includes("-q") ? [] : lines) out(`${line}\n`);
    return lines.length === 0;
  },
  wc(words, { input, out }) {
    if (words.join() !== "-l") throw new NotFaked(`"wc ${words.join(" ")}"`);
    out(`${`${input}`.split("\n").length - 1}\n`);
  },
  ls(words, { out }, { host }) {
    for (const name of host.files.list(operands(words, "-A")[0])) out(`${name}\n`);
  },
  touch: ([path], _, { host }) => host.files.append(path, ""),
  rm(words, _, { host }) {
    const paths = operands(words, "-f", "-rf");
    const missing = paths.some((path) => !host.files.has(path));
    for (const path of paths.filter((one) => host.files.has(one))) host.files.remove(path);
    return missing && !words.includes("-f") && !words.includes("-rf");
  },
  hostname: (_, { out }, { host }) => out(`${host.name}\n`),
  whoami: (_, { out }, { user }) => out(`${user}\n`),
  reboot(_words, _io, { host }) {
    host.reboot();
    throw new Ended(137, "restarted");
  },
};

function printFacts(_, { out }, { host, user }) {
  const sections = {
    release: "ID=debian\nVERSION_ID=12",
    uname: `Linux ${host.name} 6.1.0 x86_64`,
    user: `uid=0(${user}) gid=0(root)`,
    uptime: "1000.00 900.00",
  };
  for (const [name, text] of Object.entries(sections)) out(`\0${name}\n${text}\n`);
}

/** The fake has one disk, and no mounts, hard links or extended attributes, so there is nothing more to show. */
function inspectPath([, name, words], io, process) {
  return name === "rb_erase" ? process.evaluate(`rm -rf ${words}`, io) : io.out("end\0\0");
}

/** Answers to the modules' scripts that are past the fake's syntax. A text matches any script that holds it. */
export const ANSWERS = [
  [/\}\n(rb_erase|rb_survey_\w+|rb_read_back\w*) (.*)$/s, inspectPath],
  [gather, printFacts],
  [/^value=\$\(cat (\/proc\/sys\/\S+)\)/, ([, path], io, process) => cat([path], io, process)],
];
