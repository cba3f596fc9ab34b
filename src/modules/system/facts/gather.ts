import { shellCode } from "../../../base/shell.ts";
import { credentialsInLine } from "../../../base/text/credentials.ts";
import { type Data, type Dict, toValue } from "../../../base/values/value.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../commands/result.ts";
import { dateTime } from "./date-time.ts";
import { distribution } from "./distribution.ts";
import script from "./gather.sh?raw";
import { memory, mounts, processors } from "./hardware.ts";
import { network } from "./network.ts";

function environment(encoded: string): Dict {
  const entries = Buffer.from(encoded, "base64").toString().split("\0").filter(Boolean);
  return new Map(entries.map((entry) => [entry.split("=", 1)[0] ?? "", entry.slice(entry.indexOf("=") + 1)]));
}

function factsFrom(section: (name: string) => string): Record<string, Data> {
  const [system = "", nodename = "", kernel = "", machine = ""] = section("uname").split(" ");
  const [, uid, user = "", gid] = /^uid=(\d+)(?:\((.*?)\))? gid=(\d+)/.exec(section("user")) ?? [];
  const fqdn = section("fqdn") || nodename;
  const env = environment(section("environment"));
  return {
    ...distribution(section("release"), section("debian")),
    system,
    kernel,
    machine,
    architecture: machine.replace(/^i[3-6]86$/, "i386"),
    nodename,
    hostname: nodename.split(".")[0] ?? "",
    fqdn,
    domain: fqdn.split(".").slice(1).join("."),
    service_mgr: section("init") === "systemd" ? "systemd" : "service",
    uptime_seconds: Number.parseInt(section("uptime"), 10),
    date_time: dateTime(section("date")),
    user_id: user,
    user_uid: Number(uid),
    user_gid: Number(gid),
    user_dir: env.get("HOME") ?? "",
    env,
    ...memory(section("memory")),
    ...processors(section("processors")),
    mounts: mounts(section("mounts"), section("space")),
    ...network(section("route"), section("addresses"), section("links")),
  };
}

/** The keys of `ansible_facts`. Each is also a variable, with `ansible_` before it. */
export const FACT_NAMES: ReadonlySet<string> = new Set(Object.keys(factsFrom(() => "")));

/** The values in the login's environment that are, or hold, a credential. */
export function credentialsInFacts(facts: Dict): string[] {
  const env = facts.get("env");
  return [...(env instanceof Map ? env : [])].flatMap(([name, value]) =>
    typeof value === "string" && credentialsInLine(`${name}=${value}`).length > 0 ? value : [],
  );
}

export async function gatherFacts(host: HostReader): Promise<Dict> {
  const output = outputOf(await host.run(shellCode(script)), "gather facts");
  const sections = new Map(
    output.split("\0").map((part) => [part.split("\n", 1)[0], part.replace(/.*/, "").trim()]),
  );
  const facts = factsFrom((name) => sections.get(name) ?? "");
  return new Map(Object.entries(facts).map(([name, value]) => [name, toValue(value)]));
}
