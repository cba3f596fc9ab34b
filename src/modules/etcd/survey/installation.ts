import type { Credentials } from "../etcdctl.ts";
import { items, type Settings, settingsOf } from "./settings.ts";
import { parseRecord, type SurveyRecord } from "./survey.ts";

/** How a host runs etcd. A setting is null unless the process, its unit or its manifest spells it out. */
export type Installation = {
  /** Whether it has the unit, or runs etcd in another way. */
  present: boolean;
  /** Its systemd unit. An etcd in a pod or inside k3s has none. */
  unit: string | null;
  pid: string | null;
  /** etcdctl's path. */
  client: string | null;
  /** Where the host's own member takes clients. */
  endpoints: string[];
  /** What the member may let in, the likeliest first. */
  credentials: Credentials[];
  /** The unit's file, its drop-ins, and the files that it takes settings from. */
  files: string[];
  /** systemd has tried to run it, and it ended badly. */
  crashed: boolean;
  stopped: boolean;
  masked: boolean;
  /** A signal or a debugger has stopped its process. */
  suspended: boolean;
  name: string | null;
  peer_urls: string[];
  /** The peer URLs of `--initial-cluster`. */
  cluster: string[];
  /** The names that `--initial-cluster` gives to those URLs. */
  names: Record<string, string>;
  listen_peer_urls: string[];
  /** These two are as its next start would have them. */
  cluster_state: string | null;
  forces_new_cluster: boolean;
  config_file: string | null;
  data_dir: string | null;
  wal_dir: string | null;
  /** In bytes. A negative one is none. */
  quota: number;
};

const KUBEADM_PKI = "/etc/kubernetes/pki/etcd";
const DEFAULT_QUOTA = 2 ** 31;

export const quotaOf = (setting: Settings) => Number(setting("quota-backend-bytes")) || DEFAULT_QUOTA;

export const isLoopback = (url: string) => /\/\/(127\.|localhost:|\[::1\])/.test(url);
export const portOf = (url = "") => /:(\d+)\/?$/.exec(url)?.[1] ?? "2379";

export function stateOf({ ActiveState, Result }: SurveyRecord): Pick<Installation, "crashed" | "stopped"> {
  return {
    crashed: !["", "success"].includes(Result) && ActiveState !== "inactive",
    stopped: ["inactive", "failed"].includes(ActiveState),
  };
}

function ownEndpoints({ Endpoints, Ca, Cert }: SurveyRecord, setting: Settings): string[] {
  const listening = items(setting("listen-client-urls")).filter(isLoopback);
  const learnt = [...listening, ...items(setting("advertise-client-urls"))].filter((url) =>
    /^http/.test(url),
  );
  const scheme = Ca || Cert || setting("cert-file") ? "https" : "http";
  const urls = Endpoints ? items(Endpoints) : learnt.length > 0 ? learnt : ["127.0.0.1:2379"];
  return [...new Set(urls.map((url) => (url.includes("://") ? url : `${scheme}://${url}`)))];
}

/** A member has no client certificate as such, but its peer and server certificates are usually good for one. */
function credentialsOf({ Ca, Cert, Key }: SurveyRecord, setting: Settings, secure: boolean): Credentials[] {
  const ca = Ca || (setting("trusted-ca-file") ?? "");
  if (Cert || !secure) return [{ ca: secure ? ca : "", cert: Cert, key: Key }];
  const pair = (prefix: string) => ({
    ca,
    cert: setting(`${prefix}cert-file`) ?? "",
    key: setting(`${prefix}key-file`) ?? "",
  });
  const pairs = [pair("peer-"), pair("")].filter(({ cert, key }) => cert && key);
  if (setting("peer-trusted-ca-file") !== setting("trusted-ca-file")) pairs.reverse();
  // A unit with a mistyped flag may not name its certificates at all.
  const usual = {
    ca: `${KUBEADM_PKI}/ca.crt`,
    cert: `${KUBEADM_PKI}/peer.crt`,
    key: `${KUBEADM_PKI}/peer.key`,
  };
  const all = [...pairs, usual];
  return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}

/** Reads the survey's records of one etcd, joined. `inFile` stands for its `--config-file`. */
export function parseInstallation(described: string, inFile?: Settings): Installation {
  const record = parseRecord(described);
  const flags = settingsOf(record);
  const setting = inFile ?? flags;
  const loaded = !["", "not-found"].includes(record.LoadState);
  const atNextStart = inFile ?? (loaded ? settingsOf({ ...record, Running: "", Arguments: "" }) : flags);
  const entries = items(setting("initial-cluster")).map((entry) => ({
    name: entry.replace(/=.*/, ""),
    url: entry.replace(/^[^=]*=/, ""),
  }));
  const endpoints = ownEndpoints(record, setting);
  const secure = endpoints.some((url) => url.startsWith("https"));
  const dataFolder = setting("data-dir");
  return {
    present: loaded || record.Running !== "" || record.Arguments !== "" || record.Manifest !== "",
    unit: loaded ? record.Id.replace(/\.service$/, "") : null,
    pid: record.Running || null,
    client: record.Client || null,
    endpoints,
    credentials: credentialsOf(record, setting, secure),
    files: [
      ...items(`${record.FragmentPath} ${record.DropInPaths}`, " "),
      ...record.VariableFile.map((file) => file.replace(/\t.*/, "")),
      ...items(flags("config-file")),
    ],
    ...stateOf(record),
    masked: record.LoadState === "masked",
    suspended: /^t$/i.test(record.ProcessState),
    name: setting("name"),
    peer_urls: items(setting("initial-advertise-peer-urls")),
    cluster: entries.map(({ url }) => url),
    names: Object.fromEntries(entries.map(({ name, url }) => [url, name])),
    listen_peer_urls: items(setting("listen-peer-urls")),
    cluster_state: atNextStart("initial-cluster-state"),
    forces_new_cluster: !/^(false|f|0|no|off)$/i.test(atNextStart("force-new-cluster") ?? "false"),
    config_file: flags("config-file"),
    data_dir: dataFolder?.startsWith("/") ? dataFolder.replace(/(.)\/+$/, "$1") : null,
    wal_dir: setting("wal-dir"),
    quota: quotaOf(setting),
  };
}

/** What no start or replacement gets past, in sentences with the cure. */
export function hindranceOf({ unit, pid, masked, suspended, forces_new_cluster }: Installation) {
  if (suspended) return `Its process is stopped, as by SIGSTOP. Run kill -CONT ${pid}`;
  if (masked) return `Its unit is masked. If that is not meant, run systemctl unmask ${unit}`;
  return forces_new_cluster
    ? "It is set to start with --force-new-cluster, which drops every other member at each start. Take that flag out"
    : undefined;
}

/** The host's own endpoint, and the same port on each of its peers, who can still answer if it is down. */
export function endpointsOf({ endpoints, cluster, peer_urls }: Installation): string[] {
  const scheme = /^\w+:/.exec(endpoints[0] ?? "")?.[0] ?? "https:";
  const peers = cluster
    .filter((url) => !peer_urls.includes(url))
    .map((url) => url.replace(/^\w+:/, scheme).replace(/:\d+$/, `:${portOf(endpoints[0])}`));
  return [...new Set([...endpoints, ...peers])];
}
