/** How a host runs etcd. A setting is null unless the unit itself spells it out. */
export type Installation = {
  /** Whether it has the unit, or runs etcd in another way. */
  present: boolean;
  client: boolean;
  endpoints: string[];
  /** The unit's file and its drop-ins. */
  files: string[];
  /** systemd has tried to run it, and it ended badly. */
  crashed: boolean;
  stopped: boolean;
  name: string | null;
  peer_urls: string[];
  /** The peer URLs of `--initial-cluster`. */
  cluster: string[];
  cluster_state: string | null;
  data_dir: string | null;
  wal_dir: string | null;
};

const items = (list: string | null | undefined, separator = ",") =>
  list?.split(separator).filter(Boolean) ?? [];

/** Reads what `describe` of etcdctl.sh prints. */
export function parseInstallation(described: string): Installation {
  const unit = new Map([...described.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]));
  const command = /argv\[\]=(.*?) ; /.exec(unit.get("ExecStart") ?? "")?.[1] ?? "";
  const setting = (flag: string) => {
    const variable = `ETCD_${flag.toUpperCase().replaceAll("-", "_")}`;
    const value =
      [...command.matchAll(new RegExp(` --?${flag}[= ](\\S+)`, "g"))].at(-1)?.[1] ??
      new RegExp(`(?:^| )${variable}=(\\S+)`).exec(unit.get("Environment") ?? "")?.[1];
    return value === undefined || value.includes("$") ? null : value;
  };
  return {
    present: unit.has("Running") || (unit.get("LoadState") ?? "not-found") !== "not-found",
    client: unit.has("Client"),
    endpoints: items(unit.get("Endpoints")),
    files: [...items(unit.get("FragmentPath"), " "), ...items(unit.get("DropInPaths"), " ")],
    crashed: (unit.get("Result") ?? "success") !== "success" && unit.get("ActiveState") !== "inactive",
    stopped: ["inactive", "failed"].includes(unit.get("ActiveState") ?? ""),
    name: setting("name"),
    peer_urls: items(setting("initial-advertise-peer-urls")),
    cluster: items(setting("initial-cluster")).map((entry) => entry.replace(/^[^=]*=/, "")),
    cluster_state: setting("initial-cluster-state"),
    data_dir: setting("data-dir"),
    wal_dir: setting("wal-dir"),
  };
}

/** The host's own endpoint, and the same port on each of its peers, who can still answer if it is down. */
export function endpointsOf({ endpoints, cluster, peer_urls }: Installation): string[] {
  const port = /:\d+$/.exec(endpoints[0] ?? "")?.[0] ?? ":2379";
  const peers = cluster.filter((url) => !peer_urls.includes(url));
  return [...new Set([...endpoints, ...peers.map((url) => url.replace(/:\d+$/, port))])];
}
