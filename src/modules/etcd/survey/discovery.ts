import { sh } from "../../../base/shell.ts";
import type { Shell } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { DEFAULT_UNIT } from "../etcdctl.ts";
import { type Installation, parseInstallation, portOf } from "./installation.ts";
import { items, settingsInFile, settingsOf } from "./settings.ts";
import { parseRecord, type Survey, serviceName, withSurvey } from "./survey.ts";

/** OpenShift runs `etcd grpc-proxy` beside each member. */
const NOT_A_MEMBER = /^[^\t]*\t(grpc-proxy|gateway)\t/;

/** The survey's records of each etcd on the host: a unit with its process, or either alone. */
function candidatesIn(survey: Survey, wanted: string): string[] {
  const processes = survey
    .all("process")
    .filter(({ Arguments }) => Arguments && !NOT_A_MEMBER.test(Arguments));
  const units = survey.all("unit").flatMap((unit) => {
    const { Id, LoadState, ExecStart, MainPID } = unit;
    const process = processes.find(({ Running, Service }) => Number(Running) === MainPID || Service === Id);
    // A container runtime's unit may hold etcd's process too.
    const isEtcds = Id.includes("etcd") || Id === serviceName(wanted) || Number(process?.Running) === MainPID;
    const runsEtcd = isEtcds || /^\{ path=\S*\betcd /.test(ExecStart);
    const isProxy = /argv\[\]=\S+ (grpc-proxy|gateway) /.test(ExecStart);
    return runsEtcd && !isProxy && !["", "not-found"].includes(LoadState) ? { unit, process } : [];
  });
  const joined = ({ unit, process }: (typeof units)[number]) => `${unit.text}\n${process?.text ?? ""}`;
  const named = units.filter(({ unit }) => unit.Id === serviceName(wanted));
  if (wanted !== DEFAULT_UNIT && named.length > 0) return named.map(joined);
  const others = units.filter((one) => !named.includes(one) && (wanted === DEFAULT_UNIT || one.process));
  const alone = processes.filter((process) => !units.some((one) => one.process === process));
  return [
    ...[...named, ...others].map(joined),
    ...[...alone, ...survey.all("embedded"), ...survey.all("manifest")].map(({ text }) => text),
  ];
}

/** Of several, the one on the port that is asked for, then the one that runs, then one that is meant to. */
export function chooseEtcd(survey: Survey, wanted: string): string | undefined {
  const port = portOf(items(survey.host.Endpoints)[0]);
  const rank = (described: string) => {
    const { Running, Kind, UnitFileState, ActiveState } = parseRecord(described);
    const onPort = parseInstallation(described).endpoints.some((url) => portOf(url) === port);
    const unused = Kind === "unit" && UnitFileState !== "enabled" && ActiveState === "inactive";
    return (onPort ? 4 : 0) + (Running ? 2 : 0) + (unused ? 0 : 1);
  };
  return candidatesIn(survey, wanted).toSorted((one, other) => rank(other) - rank(one))[0];
}

/** A pod's paths are its own. Maps each to one that the host can open. */
async function fromHost(host: Shell, pid: string | null, paths: string[]) {
  const absolute = paths.filter((path) => path.startsWith("/"));
  const found = pid === null ? undefined : await host.run(withSurvey(sh`from_host ${pid} ${absolute}`));
  const lines = `${found?.stdout ?? ""}`.split("\n");
  return (path: string) => lines[absolute.indexOf(path)] || path;
}

async function readConfig(host: Shell, described: string, inPod: boolean) {
  const record = parseRecord(described);
  const path = settingsOf(record)("config-file");
  if (path === null) return undefined;
  const reach = await fromHost(host, (!inPod && record.Running) || null, [path]);
  return settingsInFile(
    outputOf(await host.run(sh`cat -- ${reach(path)}`), "read etcd's configuration"),
    path,
  );
}

/** The host's etcd, however it is run. `inPod` says that the shell is in etcd's own container. */
export async function findInstallation(
  host: Shell,
  survey: Survey,
  unit: string,
  inPod: boolean,
): Promise<Installation | undefined> {
  const chosen = chooseEtcd(survey, unit);
  if (chosen === undefined) return undefined;
  const installation = parseInstallation(
    `${survey.host.text}\n${chosen}`,
    await readConfig(host, chosen, inPod),
  );
  const { pid, credentials, data_dir } = installation;
  const { Ca, Cert, Key } = survey.host;
  const learnt = credentials.flatMap(Object.values).filter((path) => ![Ca, Cert, Key].includes(path));
  const reach = await fromHost(host, inPod ? null : pid, [...learnt, data_dir ?? ""]);
  return {
    ...installation,
    credentials: credentials.map(({ ca, cert, key }) => ({
      ca: reach(ca),
      cert: reach(cert),
      key: reach(key),
    })),
    data_dir: data_dir && reach(data_dir),
  };
}
