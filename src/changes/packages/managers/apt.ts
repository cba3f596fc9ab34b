import { posix } from "node:path";
import { type Command, sh } from "../../../base/shell.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import type { Package } from "../change.ts";
import { isRemnant, named } from "../state.ts";
import source from "./apt.sh?raw";
import common from "./common.sh?raw";
import { compareDebianVersions } from "./debian-version.ts";
import { type Manager, rowsOf, type Step } from "./manager.ts";

const functions = library(common, source);

export const dpkgFormat = (...fields: string[]) => `${fields.map((field) => `\${${field}}`).join("\\t")}\\n`;

export const dpkgOptions = (names: string[]) => names.flatMap((name) => ["-o", `Dpkg::Options::=--${name}`]);

export const fullName = ({ name, arch }: Package) => `${name}:${arch}`;

const pinned = (one: Package) => `${fullName(one)}=${one.version}`;

/** apt leaves the architecture out of a name if it is the host's own, or `all`. */
const shortName = (one: Package, native: string) =>
  [native, "all"].includes(one.arch) ? one.name : fullName(one);

const STEP = /^(Inst|Conf|Remv|Purg) (\S+)(?: \[(\S+)\])?(?: \((\S+) .*?\[(\S+)\]\))?/gm;

function stepOf([, verb, word = "", old, version, arch]: RegExpMatchArray, native: string): Step {
  const name = word.replace(/:.*/, "");
  const replaces = (one: Package) => shortName(one, native) === word;
  if (version === undefined || arch === undefined)
    return { name, action: verb === "Purg" ? "purge" : "remove", replaces };
  const adds = { name, arch, version };
  if (verb === "Conf" || old === undefined)
    return { name, action: verb === "Conf" ? "configure" : "install", adds, replaces };
  const order = compareDebianVersions(version, old);
  return { name, action: order === 0 ? "reinstall" : order > 0 ? "upgrade" : "downgrade", adds, replaces };
}

/** From the lines of `apt-cache madison` and `cached_files`: the word that has apt-get install a version, if it can. */
function sourcesIn(text: string): (wanted: Package) => string | undefined {
  const lines = text.split("\n");
  const cached = new Map(lines.map((line) => [posix.basename(line), line]));
  const inRepository = new Set(
    lines
      .map((line) => line.split("|").map((part) => part.trim()))
      .flatMap(([name, version, origin]) => (origin?.endsWith("Packages") ? `${name} ${version}` : [])),
  );
  return (one) =>
    [one.name, fullName(one)].some((name) => inRepository.has(`${name} ${one.version}`))
      ? pinned(one)
      : cached.get(`${one.name}_${one.version.replace(":", "%3a")}_${one.arch}.deb`);
}

function marksOf(wanted: Package[]): Command[] {
  const installed = wanted.filter((one) => !isRemnant(one));
  if (installed.length === 0) return [];
  const marks = ["auto", "manual"].flatMap((mark) => {
    const names = installed.filter(({ auto = false }) => auto === (mark === "auto")).map(fullName);
    return names.length > 0 ? sh`apt-mark ${mark} ${names}` : [];
  });
  const selections = installed.map((one) => `${fullName(one)} ${one.selection ?? "install"}`);
  return [...marks, sh`printf '%s\\n' ${selections} | dpkg --set-selections`];
}

export const apt: Manager = {
  functions,
  async installed(host) {
    const list = sh`dpkg-query -W -f ${dpkgFormat("Package", "Architecture", "Version", "Status")}`;
    return rowsOf(await listingOf(host, list, "list the packages")).flatMap(
      ([name = "", arch = "", version = "", status = ""]) => {
        const [selection, , state] = status.split(" ");
        if (state === "not-installed") return [];
        const one: Package = { name, arch, version };
        if (state !== "installed") one.state = state;
        if (selection !== "install") one.selection = selection;
        return one;
      },
    );
  },

  async automatic(host) {
    // apt-mark needs no repository to read the marks, and with none it has no cache to build.
    const noLists = [
      "Cache::pkgcache=",
      "Cache::srcpkgcache=",
      "Etc::sourcelist=/dev/null",
      "Etc::sourceparts=/dev/null",
    ];
    const showAuto = sh`dpkg --print-architecture && apt-mark ${noLists.map((one) => `-oDir::${one}`)} showauto`;
    const [native = "", ...names] = (await listingOf(host, showAuto, "read apt's marks")).split("\n");
    const automatic = new Set(names);
    return (one) => automatic.has(shortName(one, native));
  },

  command({ options, verbs }, simulates) {
    const run = sh`apt_tool apt-get -q -y -o Dpkg::Use-Pty=0 ${simulates ? "-s" : []} ${options} ${verbs}`;
    return simulates ? sh`dpkg --print-architecture && ${run}` : run;
  },
  steps({ code, stdout }) {
    if (code !== 0) return undefined;
    const text = stdout.toString();
    const rows = [...text.matchAll(STEP)];
    // apt may remove a package for a moment before it installs it anew, and configures all that it installs.
    const installs = new Set(rows.flatMap(([, verb, word]) => (verb === "Inst" ? [word] : [])));
    return rows
      .filter(([, verb, word]) => verb === "Inst" || !installs.has(word))
      .map((row) => stepOf(row, text.slice(0, text.indexOf("\n"))));
  },
  complaint({ stdout, stderr }) {
    const details = /^(The following packages have unmet dependencies:|dpkg: error).*(\n .*)*/m.exec(
      `${stdout}`,
    );
    return `${details?.[0] ?? ""}\n${stderr}`;
  },
  offers(text) {
    const sourceOf = sourcesIn(text);
    return (wanted) => sourceOf(wanted) !== undefined;
  },

  refresh: () => sh`update_lists 1 0`,
  async restore(host, { install, remove, wanted, now }, options) {
    const list = sh`${functions}use_copy; apt_tool apt-cache madison ${install.map(fullName)}; cached_files`;
    const sourceOf = sourcesIn(await listingOf(host, list, "read apt's lists"));
    const pin = (one: Package) => sourceOf(one) ?? pinned(one);
    const words = [...install.map(pin), ...remove.map((one) => `${fullName(one)}-`)];
    const flags = [
      ...[
        "--allow-downgrades",
        "--allow-change-held-packages",
        "--no-install-recommends",
        "--no-auto-remove",
      ],
      ...dpkgOptions(["force-confdef", "force-confold", "force-remove-reinstreq"]),
    ];
    const purge = now.filter(
      (one) =>
        (isRemnant(one) || named(remove, one.name).includes(one)) &&
        !named(wanted, one.name).some(
          (old) => old.arch === one.arch || named(install, old.name).includes(old),
        ),
    );
    return {
      transaction:
        words.length > 0
          ? { options: [...options, ...flags], verbs: [["install", "--", ...words]], lockTimeout: 60 }
          : undefined,
      afterwards: [
        ...(purge.length > 0 ? [sh`dpkg --purge ${purge.map(fullName)}`] : []),
        ...marksOf(wanted),
      ],
    };
  },
};
