import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { installKernelStandIn, LOADED_MODULES } from "../../../lab/kernel/stand-in.ts";
import type { HostSpec, LabHost } from "../../../lab/lab.ts";
import { LEDGER, MAKE_DOWNLOADS, sitePaths, workPaths } from "./paths.ts";
import { HAPROXY, newService, RUN, SEEN, services, unitPaths } from "./units.ts";

/** Each thing that is compared, by a name such as a path or `unit web.service Names`. */
export type Reading = Record<string, string>;

export const SHELLS = ["dash", "bash", "busybox"];
export const SYSCTLS = {
  "net.ipv4.ip_default_ttl": "64",
  "net.core.somaxconn": "1024",
  "net.ipv4.ip_local_port_range": "32768 60999",
};
export const LEAKS = ["8001d", "8002d"];
export const LEDGER_PORT = 8090;
export const STATE_FOLDER = "/root/runs";

const unitOf = ({ name }) => `${name}.service`;

const ACCOUNT_FILES = ["passwd", "group", "shadow", "subuid", "subgid"].map((name) => `/etc/${name}`);
const CRONTABS = "/var/spool/cron";

const site = {
  lists: [...ACCOUNT_FILES, `${CRONTABS}/crontabs/root`, `${CRONTABS}/crontabs/daemon`, LOADED_MODULES],
  restored: ["/etc/hostname", "/etc/localtime"],
  originals: "/opt/originals",
  roots: ["/srv", "/etc/systemd", RUN, `${RUN}.control`, "/usr/local/lib/systemd"],
  paths: { ...workPaths, ...sitePaths, ...unitPaths },
  units: [...[...services, newService].map(unitOf), "haproxy.service", "multi-user.target", "basic.target"],
  running: [...services.filter(({ running }) => running).map(unitOf), "haproxy.service"],
  seen: SEEN,
  sysctls: SYSCTLS,
  leaks: LEAKS.map((time) => ["leak", time]),
  ledger: LEDGER,
  ledgerPort: LEDGER_PORT,
  haproxySocket: HAPROXY.socket,
  haproxyOrder: "set server api/two state drain",
  runbookFolders: ["/var/lib/runbook", "/run/runbook", STATE_FOLDER],
};

const isBelow = (path: string, folders: string[]) => folders.some((one) => `${path}/`.startsWith(`${one}/`));

/** The locks and logs of useradd and mount, and the lists that the agent reads. */
const TOOLS_OWN = [
  "/etc/.pwd.lock",
  "/var/log/lastlog",
  "/var/log/faillog",
  "/run/mount",
  CRONTABS,
  LOADED_MODULES,
];

/** The agent reads its roots more closely than a snapshot does, and `SEEN` for the services that run. */
const isLeftOutOfSnapshot = (path: string) =>
  isBelow(path, [...ACCOUNT_FILES.flatMap((file) => [file, `${file}-`]), ...TOOLS_OWN]) ||
  isBelow(path, [...site.roots, SEEN, ...site.runbookFolders]) ||
  path.startsWith("/run/lock/runbook.lock");

/** `tempfile` gives a new name each time. Two of one task's would be told by the mark on the second. */
function withoutRandomNames(reading: Reading): Reading {
  const rename = (text: string) => text.replace(/(scratch-\d+\.)[0-9a-f]+/g, "$1RANDOM");
  const renamed: Reading = {};
  for (const [key, value] of Object.entries(reading)) {
    let name = rename(key);
    while (name in renamed) name += " again";
    renamed[name] = rename(value);
  }
  return renamed;
}

export function differences(wanted: Reading, found: Reading): string[] {
  return Object.keys({ ...wanted, ...found })
    .filter((key) => wanted[key] !== found[key])
    .map((key) => `${key}\n    wanted: ${wanted[key] ?? "none"}\n    found:  ${found[key] ?? "none"}`);
}

export const siteHostSpec = (name: string): HostSpec => ({
  name,
  systemd: true,
  node: true,
  packages: { debian: ["cron", "haproxy", "kmod"] },
  files: {
    "/usr/local/bin/leak": { link: "/bin/sleep" },
    "/etc/systemd/system.conf.d/quiet.conf": "[Manager]\nLogLevel=err\n",
  },
});

/** A lab host with the awkward site on it, which can be read whole and put back as it was. */
export class SiteHost {
  /** The reading of the untouched site, with each shell as /bin/sh. */
  private readonly originals = new Map<string, Reading>();
  private shell = "";
  /** The last reading, if nothing has been run since. */
  private last: Reading | undefined;
  private readonly agent;
  private readonly answers;
  private complaints = "";

  private constructor(readonly host: LabHost) {
    this.agent = host.spawn(["python3", "-c", readFileSync(join(import.meta.dirname, "agent.py"), "utf8")]);
    this.agent.stderr.on("data", (chunk) => {
      this.complaints += chunk;
    });
    this.agent.stdin.on("error", () => {}).write(`${JSON.stringify(site)}\n`);
    this.answers = createInterface(this.agent.stdout)[Symbol.asyncIterator]();
  }

  static async build(host: LabHost): Promise<SiteHost> {
    await host.sh(MAKE_DOWNLOADS);
    await installKernelStandIn(host);
    const built = new SiteHost(host);
    await built.call("build", []);
    for (const shell of SHELLS) {
      await built.tidy(shell);
      built.originals.set(shell, await built.read());
    }
    return built;
  }

  get original(): Reading {
    return this.originals.get(this.shell) as Reading;
  }

  async read(): Promise<Reading> {
    const [close, rest] = await Promise.all([this.call("observe"), this.host.snapshot()]);
    const others = Object.entries(rest).filter(([path]) => !isLeftOutOfSnapshot(path));
    this.last = withoutRandomNames({ ...Object.fromEntries(others), ...close });
    return this.last;
  }

  /** Makes the host as it first was, and has read that it is. After a good rollback there is little to do. */
  async reset(shell: string): Promise<void> {
    const changed = this.last ? differences(this.original, this.last) : ["unknown"];
    await this.tidy(shell);
    if (changed.length > 0 && differences(this.original, await this.read()).length > 0) {
      const strays = Object.keys(this.last ?? {}).filter((key) => key[0] === "/" && !(key in this.original));
      await this.call("build", strays);
      const left = differences(this.original, await this.read());
      if (left.length > 0) throw new Error(`${this.host.name} could not be reset:\n${left.join("\n")}`);
    }
    this.touched();
  }

  /** Says that the last reading is out of date. */
  touched(): void {
    this.last = undefined;
  }

  private async tidy(shell: string): Promise<void> {
    await this.call("tidy", shell);
    this.shell = shell;
  }

  private async call(...request: unknown[]) {
    this.agent.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.answers.next();
    if (done) throw new Error(`the agent on ${this.host.name} has ended:\n${this.complaints}`);
    return JSON.parse(value);
  }
}
