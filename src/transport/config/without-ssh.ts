import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { badConfiguration, noSshProgram } from "../failures.ts";
import type { Destination } from "./settings.ts";
import {
  type Directive,
  directivesIn,
  directivesInArgs,
  expandHome,
  expandTokens,
  matchesList,
  splitWords,
  textOf,
  wildcard,
} from "./syntax.ts";

const MAX_INCLUDE_DEPTH = 16;

const DEFAULTS = directivesIn(`
  Port 22
  StrictHostKeyChecking ask
  UserKnownHostsFile ~/.ssh/known_hosts ~/.ssh/known_hosts2
  GlobalKnownHostsFile /etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2
  PubkeyAuthentication yes
  PasswordAuthentication yes
  KbdInteractiveAuthentication yes`);

const DEFAULT_KEYS = ["rsa", "ecdsa", "ed25519"].map(
  (type): Directive => ["identityfile", `~/.ssh/id_${type}`],
);

/** Stands in for `ssh -G` on a machine with no `ssh`. It knows Host and Include, and refuses Match. */
export function configureWithoutSsh({ alias, args }: Destination): Directive[] {
  const given = directivesInArgs(args);
  const chosen = given.findLast(([keyword]) => keyword === "file")?.[1];
  const files = chosen ? [chosen] : [expandHome("~/.ssh/config"), "/etc/ssh/ssh_config"];
  const found = [
    ...given,
    ...files.flatMap((file) => applying(file, alias, chosen ? expandHome("~/.ssh") : dirname(file), 0)),
  ];
  const hostName = found.find(([keyword]) => keyword === "hostname")?.[1] ?? "%h";
  const hasKey = found.some(([keyword]) => keyword === "identityfile");
  const isProxy = ([keyword]: Directive) => keyword === "proxyjump" || keyword === "proxycommand";
  const proxy = found.find(isProxy);
  return [
    ["hostname", expandTokens(hostName, { h: alias }).toLowerCase()],
    ...found.filter((directive) => !isProxy(directive) || directive === proxy),
    ...DEFAULTS,
    ...(hasKey ? [] : DEFAULT_KEYS),
  ];
}

function applying(file: string, alias: string, folder: string, depth: number): Directive[] {
  if (depth > MAX_INCLUDE_DEPTH) throw badConfiguration(`${file} includes itself`);
  let applies = true;
  return directivesIn(textOf(file)).flatMap(([keyword, value]): Directive[] => {
    if (keyword === "match") throw noSshProgram(`Match in ${file}`);
    if (keyword === "proxycommand") return applies ? [[keyword, value]] : [];
    const words = splitWords(value.replace(/\s#.*/, ""));
    if (keyword === "host") applies = matchesList(words, alias);
    if (!applies) return [];
    if (keyword !== "include") return [[keyword, words.join(" ")]];
    const included = words.flatMap((pattern) => filesMatching(resolve(folder, expandHome(pattern))));
    return included.flatMap((next) => applying(next, alias, folder, depth + 1));
  });
}

function filesMatching(pattern: string): string[] {
  const folder = dirname(pattern);
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => wildcard(basename(pattern)).test(name)).map((name) => join(folder, name));
}
