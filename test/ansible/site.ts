import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installKernelStandIn } from "../lab/kernel/stand-in.ts";
import { type Lab, type LabHost, type LabOptions, quote, startLab, until } from "../lab/lab.ts";

export const SITE = join(import.meta.dirname, "site");

export const ARCHIVERS = { debian: ["bzip2", "unzip", "xz-utils", "zip", "zstd"] };

/** Adds the user alice and the group ops and, under systemd, demo.service and a web server on port 8080. */
export async function provision(host: LabHost): Promise<void> {
  await host.sh("groupadd -g 1600 ops; useradd -m -u 1500 alice");
  if ((await host.read("/proc/1/comm")) !== "systemd\n") return;
  if ((await host.run("test -e /usr/sbin/depmod")).code === 0) await installKernelStandIn(host);
  await host.write("/etc/systemd/system/demo.service", readFileSync(join(SITE, "demo.service")));
  await host.write("/opt/web.py", readFileSync(join(SITE, "web.py")));
  await host.sh("setsid -f python3 -B /opt/web.py >/dev/null 2>&1");
  await until(
    async () => (await host.run("curl -s http://127.0.0.1:8080/health")).code === 0,
    "the web server",
  );
}

/** The hosts of site/inventory. */
export async function startSite(options: LabOptions = {}): Promise<Lab> {
  const lab = await startLab({
    hosts: [
      { name: "web1", systemd: true, packages: [ARCHIVERS, { debian: ["cron", "kmod"] }] },
      "web2",
      "db1",
    ],
    ...options,
  });
  await Promise.all(lab.hosts.map(provision));
  await lab
    .host("web1")
    .sh("ip route add default via 10.252.1.1 onlink dev $(ls /sys/class/net | grep -vx lo | head -n 1)");
  return lab;
}

/** Shell code that leaves `folder` holding just these files. */
export function freshFolder(folder: string, files: Record<string, string> = {}): string {
  const writes = Object.entries(files).map(([name, content]) => {
    const parent = name.includes("/") ? `mkdir -p ${quote(name.replace(/\/[^/]*$/, ""))}; ` : "";
    return `${parent}printf %s ${quote(content)} >${quote(name)}`;
  });
  const unmounts = `findmnt -rno TARGET | grep ^${folder}/ | sort -r | while read -r point; do umount "$(/usr/bin/printf %b "$point")"; done`;
  return [unmounts, `umask 022; rm -rf ${folder}; mkdir ${folder}; cd ${folder}`, ...writes].join("\n");
}

const LISTING = `cd /case; find . -mindepth 1 -printf '\\0%P\\0%M %u:%g %l\\0' -type f -exec base64 {} ';'`;

/** What is in /case, with the output of `look`. `first` is run before, in the same call. */
export async function stateOf(host: LabHost, look?: string, first = ""): Promise<Record<string, string>> {
  const output = await host.sh(`{ :\n${first}\n} >&2\n{ ${look ?? ":"}\n} || :\n${LISTING}`);
  const [seen = "", ...parts] = output.split("\0");
  const entries: [string, string][] = look ? [["(look)", seen.trim()]] : [];
  for (let at = 0; at < parts.length; at += 3) {
    const [name = "", status = "", encoded = ""] = parts.slice(at, at + 3);
    const bytes = Buffer.from(encoded, "base64");
    const content = isUtf8(bytes) ? bytes.toString() : `(Latin-1) ${bytes.toString("latin1")}`;
    entries.push([name, `${status}${content && `| ${content}`}`.replace(/ $/, "")]);
  }
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const jsonLines = (text: string) =>
  text.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
