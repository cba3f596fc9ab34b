import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import type { Action, Package } from "../change.ts";
import { hasBuild, isSameBuild } from "../state.ts";
import common from "./common.sh?raw";
import type { Manager, Step } from "./manager.ts";
import rpm from "./rpm.sh?raw";
import { FAILED_SCRIPTLET, rpmPackages, toErase, withoutZeroEpoch } from "./rpm.ts";
import source from "./zypper.sh?raw";

const functions = library(common, rpm, source);

const REPOSITORY_SKIPPED = 106;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const SECTIONS: Record<string, Action> = {
  install: "install",
  remove: "remove",
  reinstall: "reinstall",
  "change-arch": "reinstall",
  upgrade: "upgrade",
  "upgrade-change-arch": "upgrade",
  downgrade: "downgrade",
  "downgrade-change-arch": "downgrade",
};

const plain = (xml: string) => xml.replace(/&(\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);

/** The attributes of each package that is listed. A pattern or a product is installed by its package. */
function solvablesIn(xml: string): Record<string, string | undefined>[] {
  return [...xml.matchAll(/<solvable ([^>]*)>/g)]
    .map(([, text = ""]) =>
      [...text.matchAll(/([\w-]+)="([^"]*)"/g)].map(([, key, value = ""]) => [key, plain(value)]),
    )
    .map((pairs) => Object.fromEntries(pairs))
    .filter(({ type, kind }) => (type ?? kind) === "package");
}

const packageOf = (name = "", arch = "", edition = ""): Package => ({
  name,
  arch,
  version: withoutZeroEpoch(edition),
});

function stepsIn(section: string, xml: string): Step[] {
  const action = SECTIONS[section];
  if (!action) throw new TaskFailure(`zypper's simulation has a part that is not understood: to-${section}`);
  return solvablesIn(xml).map(({ name, arch, edition, "arch-old": oldArch, "edition-old": oldEdition }) => {
    const [listed, old] = [
      packageOf(name, arch, edition),
      packageOf(name, oldArch ?? arch, oldEdition ?? edition),
    ];
    const adds = action === "remove" ? undefined : listed;
    return { name: listed.name, action, adds, replaces: (one) => isSameBuild(one, old) };
  });
}

const exactly = ({ name, arch, version }: Package) => `${name}.${arch}=${version}`;

export const zypper: Manager = {
  functions,
  installed: rpmPackages,

  async automatic(host) {
    const names = new Set(
      (await listingOf(host, sh`${functions}automatic_names`, "read zypper's marks")).split("\n"),
    );
    return ({ name }) => names.has(name);
  },

  command({ options, verbs, skipsRepositories }, simulates) {
    const [verb = "", ...words] = verbs.flat();
    // The simulation that comes just before the transaction has refreshed what was due.
    const run = simulates
      ? sh`run_zypper --xmlout --quiet ${options} ${verb} --dry-run ${words}`
      : sh`run_zypper --no-refresh ${options} ${verb} ${words}`;
    return skipsRepositories
      ? sh`{ ${run}; code=$?; [ $code = ${REPOSITORY_SKIPPED} ] || (exit $code); }`
      : run;
  },
  steps({ code, stdout }) {
    if (code !== 0 || !stdout.includes("</stream>")) return undefined;
    const sections = stdout.toString().matchAll(/<to-([\w-]+)>(.*?)<\/to-\1>/gs);
    return [...sections].flatMap(([, section = "", xml = ""]) => stepsIn(section, xml));
  },
  complaint({ stdout, stderr }) {
    const said = stdout
      .toString()
      .matchAll(/<(?:message type="error"|prompt id="\d+">\s*<description)>([^<]*)/g);
    return [...[...said].map(([, text = ""]) => plain(text).trim()), stderr].join("\n");
  },
  offers(xml) {
    const offered = solvablesIn(xml)
      .filter(({ repository }) => repository !== "(System Packages)")
      .map(({ name, arch, edition }) => packageOf(name, arch, edition));
    return (wanted) => hasBuild(offered, wanted);
  },

  refresh: (options) => sh`run_zypper --quiet ${options} refresh`,
  async restore(_, restoration, options) {
    const { install, remove, wanted } = restoration;
    const words = [...install.map(exactly), ...toErase(restoration).map((one) => `-${exactly(one)}`)];
    // --force allows an older version, and another vendor.
    const verb = ["install", "--force", "--no-recommends", "--auto-agree-with-licenses", "--", ...words];
    const lines = (packages: Package[]) => [...new Set(packages.map(({ name }) => name))].join("\n");
    return {
      transaction: words.length > 0 ? { options, verbs: [verb], skipsRepositories: true } : undefined,
      afterwards: [
        sh`set_automatic ${lines([...wanted, ...remove])} ${lines(wanted.filter(({ auto }) => auto))}`,
      ],
    };
  },
  failedScript: FAILED_SCRIPTLET,

  scriptLog: {
    path: "/var/log/zypp/history",
    installs: (line, name) => line.includes(`|install|${name}|`),
    followsOutput: true,
  },
};
