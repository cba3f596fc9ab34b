import { TaskFailure } from "../../base/errors/task-failure.ts";
import { groupBy } from "../../base/group.ts";
import { sh } from "../../base/shell.ts";
import { type Data, toValue } from "../../base/values/value.ts";
import { apt, dpkgFormat } from "../../changes/packages/managers/apt.ts";
import { rowsOf } from "../../changes/packages/managers/manager.ts";
import { queryRpm } from "../../changes/packages/managers/rpm.ts";
import type { HostReader } from "../../host/reader.ts";
import { listingOf, outputOf } from "../../host/replies/output.ts";
import { oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";
import { packageList } from "./names.ts";

type Fact = { name: string; [field: string]: Data };

/** By package: the origin of the first repository that has its installed version. */
function originsIn(sources: string, policies: string): Map<string, string> {
  const releases = sources.matchAll(/^ *-?\d+ (.*)\n +release (.*)/gm);
  const bySource = new Map(
    [...releases].map(([, source, release = ""]) => [source, /(?:^|,)o=([^,]*)/.exec(release)?.[1]]),
  );
  const installed = policies.matchAll(/^(\S+):\n(?: .*\n)*? \*\*\* .*\n +-?\d+ (.*)/gm);
  return new Map([...installed].map(([, name = "", source]) => [name, bySource.get(source) ?? ""]));
}

async function fromDpkg(host: HostReader): Promise<Fact[]> {
  const format = dpkgFormat("Package", "Version", "Architecture", "Section", "Status");
  const listing = await host.run(sh`dpkg --print-architecture && dpkg-query -W -f ${format}`);
  const [[native] = [], ...rows] = rowsOf(outputOf(listing, "list the packages"));
  const facts = rows
    .filter((row) => !/ (not-installed|config-files)$/.test(row[4] ?? ""))
    .map(([name = "", version = "", arch = "", category = ""]) => ({
      name: arch === native || arch === "all" ? name : `${name}:${arch}`,
      version,
      arch,
      category,
    }));
  if (facts.length === 0) return [];
  const policy = sh`apt_tool apt-cache policy`;
  const read = sh`${apt.functions}use_copy; ${policy} && echo = && ${policy} ${facts.map(({ name }) => name)}`;
  const [sources = "", policies = ""] = (await listingOf(host, read, "read apt's lists")).split(/^=\n/m);
  const origins = originsIn(sources, policies);
  return facts.map((fact) => ({ ...fact, origin: origins.get(fact.name) ?? "", source: "apt" }));
}

/** Ansible 2.20 gives these as text, with Python's word for none. */
const orNone = (value: string) => (value === "(none)" ? "None" : value);

async function fromRpm(host: HostReader): Promise<Fact[]> {
  const rows = await queryRpm(host, "%{NAME}\\t%{VERSION}\\t%{RELEASE}\\t%{EPOCH}\\t%{ARCH}\\n");
  return rows.map(([name = "", version = "", release = "", epoch = "", arch = ""]) => ({
    name,
    version,
    release,
    epoch: orNone(epoch),
    arch: orNone(arch),
    source: "rpm",
  }));
}

const READERS = { apt: { program: "apt-get", read: fromDpkg }, rpm: { program: "rpm", read: fromRpm } };

export const packageFacts = defineModule({
  name: "package_facts",
  summary: "Lists the installed packages.",
  notes:
    "Sets ansible_facts.packages: for each name, a list with the `name`, `version`, `arch` and `source` of each installed version. " +
    "rpm adds `release` and `epoch`, and apt `category` and `origin`.",
  example: "package_facts:",
  fields: {
    manager: packageList(
      "Where to look: auto, apt, or rpm.",
      "a list of auto, apt, rpm, dnf, yum and zypper",
      /^(auto|apt|rpm|dnf5?|yum|zypper)$/i,
    ).default(["auto"]),
    strategy: oneOf(["first", "all"], "Stop at the first that has packages, or ask all.").default("first"),
  },
  effect: "reads",
  async inspect({ manager, strategy }, { host }) {
    const named = manager.flatMap((name) =>
      /auto/i.test(name) ? [] : /apt/i.test(name) ? READERS.apt : READERS.rpm,
    );
    const readers = new Set([...named, ...(named.length < manager.length ? Object.values(READERS) : [])]);
    const facts: Fact[] = [];
    for (const { program, read } of readers) {
      if (strategy === "first" && facts.length > 0) break;
      if ((await host.run(sh`command -v ${program}`)).code === 0) facts.push(...(await read(host)));
    }
    if (facts.length === 0)
      throw new TaskFailure(`found no package with the package manager ${manager.join(" or ")}`);
    return facts;
  },
  plan(_, packages) {
    const facts = toValue({ packages: Object.fromEntries(groupBy(packages, ({ name }) => name)) });
    return { result: { ansible_facts: facts }, facts: new Map([["ansible_facts", facts]]) };
  },
});
