import type { Command } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { ceph, idOf, typeOf, whyFailed } from "./client.ts";
import type { Cluster } from "./cluster.ts";

/** Each fails unless Ceph can do without these daemons. It has no such question for managers. */
export function okToStopCommands(names: string[], seconds: number): Command[] {
  return ["mon", "osd", "mds"].flatMap((type) => {
    const ids = names.filter((name) => typeOf(name) === type).map(idOf);
    return ids.length > 0 ? [ceph(seconds, type, "ok-to-stop", ...ids)] : [];
  });
}

/** Why these daemons may not stop together. A question that is not answered counts against it. */
export async function objectionsTo(host: HostReader, cluster: Cluster, names: string[], seconds: number) {
  const outputs = await Promise.all(okToStopCommands(names, seconds).map((command) => host.run(command)));
  const managers = cluster.up.filter((name) => typeOf(name) === "mgr");
  const takesLastManager = managers.length > 0 && managers.every((name) => names.includes(name));
  return [
    ...outputs
      .filter(({ code }) => code !== 0)
      .map((output) => whyFailed(output, seconds).replace(/^Error E\w+: /, "")),
    ...(takesLastManager ? ["no other manager is up"] : []),
  ];
}
