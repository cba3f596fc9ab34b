import { type Command, sh } from "../../../base/shell.ts";
import { outputOf } from "../../../host/replies/output.ts";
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

function cachedFile(listing: string, { name, version, arch }: Package): string | undefined {
  const file = `/${name}_${version.replace(":", "%3a")}_${arch}.deb`;
  return listing.split("\n").find((line) => line.endsWith(file));
}

const isInRepository = (listing: string, wanted: Package) =>
  listing.split("\n").some((line) => {
    const [name = "", version, origin = ""] = line.split("|").map((part) => part.trim());
    return (
      [wanted.name, fullName(wanted)].includes(name) && version === wanted.version && /Packages$/.test(origin)
    );
  });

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
  async installed(host, marks) {
    const list = sh`dpkg-query -W -f ${dpkgFormat("Package", "Architecture", "Version", "Status")}`;
    // apt-mark needs no repository to read the marks, and with none it has no cache to build.
    const noLists = [
      "Cache::pkgcache=",
      "Cache::srcpkgcache=",
      "Etc::sourcelist=/dev/null",
      "Etc::sourceparts=/dev/null",
    ];
    const showAuto = sh`dpkg --print-architecture && apt-mark ${noLists.map((one) => `-oDir::${one}`)} showauto`;
    const [listed, marked] = await Promise.all([host.run(list), marks ? host.run(showAuto) : undefined]);
    const [native = "", ...automatic] = marked ? outputOf(marked, "read apt's marks").split("\n") : [];
    const isAuto = new Set(automatic);
    return rowsOf(outputOf(listed, "list the packages")).flatMap(
      ([name = "", arch = "", version = "", status = ""]) => {
        const [selection, , state] = status.split(" ");
        if (state === "not-installed") return [];
        const one: Package = { name, arch, version };
        if (state !== "installed") one.state = state;
        if (selection !== "install") one.selection = selection;
        if (isAuto.has(shortName(one, native))) one.auto = true;
        return one;
      },
    );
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
  offers: (listing, wanted) => isInRepository(listing, wanted) || cachedFile(listing, wanted) !== undefined,
  refresh: () => sh`update_lists 1 0`,
  async restore(host, { install, remove, wanted, now }, options) {
    const listing = `${(await host.run(sh`${functions}use_copy; apt_tool apt-cache madison ${install.map(fullName)}; cached_files`)).stdout}`;
    const pin = (one: Package) =>
      (!isInRepository(listing, one) && cachedFile(listing, one)) || `${fullName(one)}=${one.version}`;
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
        (isRemnant(one) || remove.includes(one)) &&
        !named(wanted, one.name).some((old) => old.arch === one.arch || install.includes(old)),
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
