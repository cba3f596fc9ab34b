import type { Data, Dict } from "../../../base/values/value.ts";
import { dateTime } from "./date-time.ts";
import { distribution } from "./distribution.ts";
import { memory, processors } from "./hardware.ts";
import { network } from "./network.ts";
import type { Sections } from "./sections.ts";

function environment(encoded: string): Dict {
  const entries = Buffer.from(encoded, "base64").toString().split("\0").filter(Boolean);
  return new Map(entries.map((entry) => [entry.split("=", 1)[0] ?? "", entry.slice(entry.indexOf("=") + 1)]));
}

function serviceManager([init = "", ...folders]: string[]): string {
  if (init !== "init" && !init.endsWith("sh") && init !== "") return init;
  if (folders.includes("/run/systemd/system")) return "systemd";
  return folders.includes("/etc/init.d") ? "sysvinit" : "service";
}

/** The facts that most playbooks stop at. */
export function common(host: Sections): Record<string, Data | undefined> {
  const section = (name: string) => host.text(name);
  const [system = "", nodename = "", kernel = "", machine = ""] = section("uname").split(" ");
  const [, uid, user = "", gid] = /^uid=(\d+)(?:\((.*?)\))? gid=(\d+)/.exec(section("user")) ?? [];
  const fqdn = section("fqdn") || nodename;
  const env = environment(section("environment"));
  return {
    ...distribution(section("release"), section("debian"), section("product")),
    ...host.from("uname", {
      system,
      kernel,
      machine,
      architecture: machine.replace(/^i[3-6]86$/, "i386"),
      nodename,
      hostname: nodename.split(".")[0] ?? "",
      fqdn,
      domain: fqdn.split(".").slice(1).join("."),
    }),
    service_mgr: serviceManager(host.lines("init")),
    ...host.from("uptime", { uptime_seconds: Number.parseInt(section("uptime"), 10) }),
    ...host.from("date", { date_time: dateTime(section("date")) }),
    ...host.from("user", { user_id: user, user_uid: Number(uid), user_gid: Number(gid) }),
    ...host.from("environment", { user_dir: env.get("HOME") ?? "", env }),
    ...host.from("memory", memory(section("memory"))),
    ...host.from("processors", processors(section("processors"))),
    ...host.from("network", network(section("route"), section("addresses"), section("links"))),
  };
}
