import { isIP } from "node:net";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { parseProperties } from "../services/systemctl.ts";
import {
  type ApiProxies,
  type FileSection,
  findApiProxies,
  hostNames,
  type Names,
  parseConfiguration,
  statsSockets,
  type Wanted,
} from "./config/proxies.ts";
import { atProcess, type ConfigFile, findInstances, type Instance, readConfiguration } from "./process.ts";
import { accessLevel, ask, type Socket } from "./socket.ts";

const USUAL_CONFIG = "/etc/haproxy/haproxy.cfg";
const LEVELS = ["user", undefined, "operator", "admin"];

/** What the operator says in place of what would be learnt. */
export interface Overrides {
  config: string[];
  socket: string;
  master_socket: string;
  unit: string;
}

interface Layout {
  files: ConfigFile[];
  sections: FileSection[];
  proxies: ApiProxies;
  names: Names;
}

export interface Balancer extends Layout {
  instance: Instance;
}

export interface OpenSocket extends Socket {
  level?: string;
  /** Its answer to `show info`. */
  info: string;
}

/** A name that takes long is left unresolved, since the site's DNS may be down with the API. */
async function resolveNames(host: HostReader, names: string[]): Promise<Names> {
  if (names.length === 0) return new Map();
  const { stdout } = await host.run(
    sh`for name in ${names}; do timeout 3 getent ahosts "$name" | while read -r address _; do echo "$name $address"; done & done; wait`,
  );
  const lines = `${stdout}`.split("\n").map((line) => line.split(" "));
  return new Map(
    names.map((name) => [name, lines.flatMap(([one, address = ""]) => (one === name ? address : []))]),
  );
}

async function layoutOf(
  host: HostReader,
  wanted: Wanted,
  sources: string[],
  pid?: number,
): Promise<Layout | undefined> {
  const configuration = await readConfiguration(host, sources, pid);
  const sections = parseConfiguration(configuration);
  const { api, serverPort, backend } = wanted;
  const names = await resolveNames(host, [
    ...(api && !isIP(api.host) ? [api.host] : []),
    ...hostNames(sections, [serverPort, ...(api ? [api.port] : [])], backend),
  ]);
  const proxies = findApiProxies(sections, wanted, names);
  return proxies && { files: configuration.files, sections, proxies, names };
}

/** Throws if an HAProxy ought to run here. */
async function checkNoneIsDue(host: HostReader, wanted: Wanted, { config, unit }: Overrides): Promise<void> {
  const [usual, shown] = await Promise.all([
    host.run(sh`[ -e ${USUAL_CONFIG} ] || { [ -d /etc/haproxy ] && [ ! -x /etc/haproxy ]; }`),
    host.run(sh`systemctl show --property ActiveState --property UnitFileState -- ${unit || "haproxy"}`),
  ]);
  const sources = config.length > 0 ? config : usual.code === 0 ? [USUAL_CONFIG] : [];
  const layout = sources.length > 0 ? await layoutOf(host, wanted, sources) : undefined;
  const { ActiveState: state = "", UnitFileState } = parseProperties(`${shown.stdout}`);
  if (!layout && !["failed", "activating"].includes(state) && UnitFileState !== "enabled") return;
  const [socket] = statsSockets(layout?.sections ?? []);
  throw new TaskFailure(
    `HAProxy does not answer${socket ? ` at ${socket}` : ""}: it is not running${state ? `, and the unit ${unit || "haproxy"} is ${state}` : ""}`,
  );
}

/** The running HAProxy that carries the API, if there is one. Throws if there may be one that cannot be read. */
export async function findBalancer(
  host: HostReader,
  wanted: Wanted,
  overrides: Overrides,
): Promise<Balancer | undefined> {
  const { config, unit } = overrides;
  const all = await findInstances(host);
  const ofUnit = all.filter(({ service }) => service === unit || service === `${unit}.service`);
  const instances = ofUnit.length > 0 ? ofUnit : all;
  const layouts = await Promise.allSettled(
    instances.map(async (instance) => {
      const layout = await (config.length > 0
        ? layoutOf(host, wanted, config)
        : layoutOf(host, wanted, instance.sources, instance.main.pid));
      return layout && { ...layout, instance };
    }),
  );
  const found = layouts.flatMap((layout) => (layout.status === "fulfilled" && layout.value) || []);
  if (found.length > 1) {
    const which = found.map(
      ({ instance }) => `PID ${instance.main.pid} in ${instance.service ?? "no service"}`,
    );
    throw new TaskFailure(`more than one HAProxy may carry the API (${which.join(", ")}); name its unit`);
  }
  const unread = layouts.find((layout) => layout.status === "rejected");
  if (found.length === 0 && unread) throw unread.reason;
  if (found.length === 0 && !instances.some(({ service }) => service === "haproxy.service"))
    await checkNoneIsDue(host, wanted, overrides);
  return found[0];
}

/** The sockets that answer: the stats sockets, the most privileged first, and then the master's. */
export async function openSockets(
  host: HostReader,
  { instance, sections }: Balancer,
  overrides: Overrides,
): Promise<{ open: OpenSocket[]; refusals: string[] }> {
  const located = async (path: string) =>
    `${(await host.run(atProcess(sh`locate ${instance.main.pid} ${path}; printf %s "$path"`))).stdout}`;
  const open = async (path: string, master: boolean): Promise<OpenSocket> => {
    const socket = { socket: await located(path), master };
    const [info, level] = await Promise.all([
      ask(host, socket, "show info"),
      master ? undefined : accessLevel(host, socket),
    ]);
    if (/^Pid: /m.test(info)) return { ...socket, level, info };
    throw new TaskFailure(`HAProxy refused "show info" at ${path}: ${info.split("\n")[0]}`);
  };
  const masterPath = overrides.master_socket || instance.masterSocket;
  const tried = await Promise.allSettled([
    ...(overrides.socket ? [overrides.socket] : statsSockets(sections)).map((path) => open(path, false)),
    ...(masterPath ? [open(masterPath, true)] : []),
  ]);
  const errors = tried.flatMap((one) => (one.status === "rejected" ? [one.reason] : []));
  const fatal = errors.find((error) => !(error instanceof TaskFailure));
  if (fatal) throw fatal;
  if (overrides.socket && tried[0]?.status === "rejected") throw tried[0].reason;
  const rank = ({ master, level }: OpenSocket) => (master ? -1 : LEVELS.indexOf(level));
  return {
    open: tried
      .flatMap((one) => (one.status === "fulfilled" ? one.value : []))
      .sort((a, b) => rank(b) - rank(a)),
    refusals: errors.map(({ message }: TaskFailure) => message),
  };
}

export interface Control {
  /** The systemd unit that reloads it. */
  unit?: string;
  /** Why a change of its files cannot be put in force. */
  unchangeable?: string;
  openFiles: { soft: number; hard: number };
}

export async function controlOf(
  host: HostReader,
  { instance, files }: Balancer,
  { unit: given }: Overrides,
): Promise<Control> {
  const { main, worker, service = "", hasMaster } = instance;
  const [shown, contained, limits] = await Promise.all([
    host.run(sh`systemctl show --property MainPID --property CanReload -- ${service || "haproxy"}`),
    host.run(atProcess(sh`in_container ${main.pid}`)),
    host.run(sh`grep '^Max open files' /proc/${worker.pid}/limits`),
  ]);
  const { MainPID, CanReload } = parseProperties(`${shown.stdout}`);
  // One that was started by hand runs in sshd's or cron's service, and reloading that would be of no use.
  const isOwn = Number(MainPID) === main.pid || service.includes("haproxy");
  const unit = given || (isOwn && CanReload === "yes" ? service.replace(/\.service$/, "") : "");
  const [soft = Infinity, hard = Infinity] = `${limits.stdout}`.match(/\d+/g)?.map(Number) ?? [];
  const unchangeable =
    contained.code === 0 || files.some(({ path }) => path.startsWith("/proc/"))
      ? "it runs in a container, whose configuration is not this host's to edit"
      : unit || hasMaster
        ? undefined
        : "it has neither a systemd unit nor a master process that could reload it";
  return { unit: unit || undefined, unchangeable, openFiles: { soft, hard } };
}
