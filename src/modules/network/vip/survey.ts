import { BlockList, isIP } from "node:net";
import * as z from "zod";
import { sh, shellCode } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { text } from "../../fields.ts";
import { MAY_EXIST, parseProperties } from "../../services/systemctl.ts";
import { bracketed } from "../address.ts";
import { frontendsOf, hasFrontends, isWildcard } from "./frontends.ts";
import { virtualAddresses } from "./keepalived-config.ts";
import script from "./survey.sh?raw";

export const configField = text("keepalived's configuration.").default("/etc/keepalived/keepalived.conf");

const shareShape = z.object({
  address: z.string(),
  device: z.string(),
  /** The hardware address that answers for it while this host holds it. */
  mac: z.string(),
  router_id: z.number(),
  priority: z.number(),
  takeover: z.number(),
  held: z.boolean(),
  haproxy: z.enum(["live", "stopped", "masked", "frozen", "deaf", "missing", "none"]),
  port: z.number().nullable(),
  url: z.string().nullable(),
  /** The hardware address that has lately answered this host for it. */
  neighbour: z.string().nullable(),
  answer: z.enum(["open", "refused", "none"]).nullable(),
});

/** What one host knows of its virtual IPs. */
export const surveyShape = z.object({
  keepalived: z.enum(["running", "frozen", "stopped", "disabled", "masked", "missing"]),
  has_unit: z.boolean(),
  macs: z.array(z.string()),
  addresses: z.array(shareShape),
});

export type Survey = z.infer<typeof surveyShape>;
/** A host's part in one address. */
export type Share = z.infer<typeof shareShape>;

/** An address that is on one of the host's interfaces. */
export interface Assigned {
  device: string;
  address: string;
  prefix: number;
  isSecondary: boolean;
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

export function isInNetwork(address: string, of: Assigned): boolean {
  const network = new BlockList();
  network.addSubnet(of.address, of.prefix, familyOf(of.address));
  return network.check(address, familyOf(address));
}

const propertyOf = (unit: string, name: string) => parseProperties(unit)[name] ?? "";
const isLoaded = (unit: string) => propertyOf(unit, "LoadState") === "loaded";
const isMasked = (unit: string) => propertyOf(unit, "LoadState") === "masked";

interface Process {
  pid: string;
  name: string;
  isFrozen: boolean;
}

function keepalivedState(unit: string, processes: Process[]): Survey["keepalived"] {
  const own = processes.filter(({ name }) => name === "keepalived");
  if (own.length > 0) return own.some(({ isFrozen }) => isFrozen) ? "frozen" : "running";
  if (!isLoaded(unit)) return isMasked(unit) ? "masked" : "missing";
  return propertyOf(unit, "UnitFileState") === "disabled" ? "disabled" : "stopped";
}

function haproxyAt(address: string, config: string, unit: string, sockets: string, processes: Process[]) {
  const frontends = frontendsOf(config, address);
  const listeners = [...sockets.matchAll(/^\S+\s+\d+\s+\d+\s+\[?(\S*?)\]?(?:%\S+)?:(\d+)\s+\S+(.*)/gm)]
    .filter(([, host = ""]) => host === address || isWildcard(host))
    .map(([, , port, users = ""]) => ({ port: Number(port), users: users.trim() }));
  const isConfigured = ({ port }: { port: number }) => frontends.some((one) => one.port === port);
  // Only root is told whose a socket is.
  const own = listeners.filter((one) => (one.users ? one.users.includes('"haproxy"') : isConfigured(one)));
  const isActive = propertyOf(unit, "ActiveState") === "active";
  // One that was started by hand may run on another file.
  const serving = isActive || own.some(isConfigured) ? own.filter(isConfigured) : own;
  const frontend = frontends.find(({ port }) => serving.some((one) => one.port === port));
  const { port = null, scheme = undefined } = frontend ?? (serving.length > 0 ? {} : frontends[0]) ?? {};
  const url = scheme ? `${scheme}://${bracketed(address)}:${port}/` : null;
  const isFrozen = processes.some(
    (one) => one.isFrozen && serving.some(({ users }) => users.includes(`pid=${one.pid},`)),
  );
  const state = (): Share["haproxy"] => {
    if (serving.length > 0) return isFrozen ? "frozen" : "live";
    // A file that was emptied or spoilt no longer says which addresses HAProxy was for.
    const hasFailed = ["failed", "activating"].includes(propertyOf(unit, "ActiveState"));
    // With a master socket, HAProxy starts on an empty file, and listens nowhere.
    const isIdle =
      isActive && !/^\s*[^#\s]/m.test(config) && isLoaded(unit) && !sockets.includes('"haproxy"');
    if (isIdle) return "deaf";
    if (frontends.length === 0)
      return hasFailed && isLoaded(unit) && !hasFrontends(config) ? "stopped" : "none";
    // It runs in a pod, unless another program has taken its place.
    if (!(isLoaded(unit) || isMasked(unit))) return listeners.some(isConfigured) ? "none" : "missing";
    if (isActive) return "deaf";
    return isMasked(unit) ? "masked" : "stopped";
  };
  return { haproxy: state(), port, url };
}

/** Reads what survey.sh prints. */
export function parseSurvey(output: string): { survey: Survey; assigned: Assigned[] } {
  const [config = "", name = "", ips = "", links = "", neighbours = "", sockets = "", ...rest] =
    output.split("\0");
  const [keepalivedUnit = "", haproxyUnit = "", stats = "", haproxyConfig = ""] = rest;
  // A real server behind IPVS has the address on an interface that answers no ARP, and is no holder.
  const silent = [...links.matchAll(/^\d+: ([^@\s]+?)[@:].*<\S*(?:LOOPBACK|NOARP)/gm)].map(
    ([, link]) => link,
  );
  const assigned = [...ips.matchAll(/^\d+: (\S+)\s+inet6? ([\da-f.:]+)\/(\d+)(.*)/gm)]
    .filter(([, device]) => !silent.includes(device))
    .map(([, device = "", address = "", prefix, flags = ""]) => ({
      device,
      address,
      prefix: Number(prefix),
      isSecondary: flags.includes(" secondary "),
    }));
  const macs = new Map(
    [...links.matchAll(/^\d+: ([^@\s]+?)[@:].* link\/\w+ (\S+)/gm)].map(([, link = "", mac = ""]) => [
      link,
      mac,
    ]),
  );
  const processes = [...stats.matchAll(/^(\d+) \((\w+)\) ([^Z])/gm)].map(
    ([, pid = "", name = "", state]) => ({
      pid,
      name,
      isFrozen: state === "T",
    }),
  );
  const keepalived = keepalivedState(keepalivedUnit, processes);
  const isUsed = ["running", "frozen", "stopped"].includes(keepalived);
  const addresses = virtualAddresses(config, name.trim())
    // The sample file of keepalived's package is for no network of this host.
    .filter(({ address }) => isUsed || assigned.some((one) => isInNetwork(address, one)))
    .map(({ address, routerId, priority, takeover, ...configured }) => {
      const held = assigned.find((one) => one.address === address);
      const { device } = held ?? configured;
      const entry = neighbours.split("\n").find((line) => line.startsWith(`${address} `));
      return {
        ...{ address, device, mac: macs.get(device) ?? "", router_id: routerId, priority, takeover },
        held: held !== undefined,
        ...haproxyAt(address, haproxyConfig, haproxyUnit, sockets, processes),
        neighbour: /lladdr (\S+) .*REACHABLE/.exec(entry ?? "")?.[1] ?? null,
        answer: null,
      };
    });
  const survey = {
    keepalived,
    has_unit: isLoaded(keepalivedUnit),
    macs: [...new Set(macs.values())],
    addresses,
  };
  return { survey, assigned };
}

/** `always` also reads the addresses of a host that has no such file. */
export async function readSurvey(host: HostReader, config: string, { always = false } = {}) {
  const output = await host.run(
    sh`config=${config} always=${always ? "yes" : ""}\n${MAY_EXIST}${shellCode(script)}`,
  );
  return parseSurvey(outputOf(output, "read keepalived's addresses"));
}
