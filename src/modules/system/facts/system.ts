import { type Data, Float } from "../../../base/values/value.ts";
import { distribution, distributionFile } from "./distribution.ts";
import type { Sections } from "./sections.ts";

const setting = (text = "", name: string) => new RegExp(`^${name}=["']?(.*?)["']?\\s*$`, "m").exec(text)?.[1];

function packageManager(host: Sections): string {
  const { os_family } = distribution(host.file("/etc/os-release") ?? "", "");
  if (os_family === "Debian") return "apt";
  const dnf = ["/usr/bin/dnf", "/usr/bin/microdnf"].find((path) => host.has(path));
  if (os_family === "RedHat") {
    if (host.has("/run/ostree-booted")) return "atomic_container";
    if (dnf) return host.links.get(dnf)?.endsWith("dnf5") ? "dnf5" : "dnf";
    return host.has("/usr/bin/yum") ? "yum" : "unknown";
  }
  const others = {
    portage: "/usr/bin/emerge",
    apk: "/sbin/apk",
    pacman: "/usr/bin/pacman",
    zypper: "/usr/bin/zypper",
    apt: "/usr/bin/apt-get",
  };
  return Object.entries(others).find(([, path]) => host.has(path))?.[0] ?? (dnf ? "dnf" : "unknown");
}

function selinux(host: Sections): Data {
  const [enforce, config] = [host.file("/sys/fs/selinux/enforce"), host.file("/etc/selinux/config")];
  if (enforce === undefined || config === undefined) return { status: "disabled" };
  return {
    status: "enabled",
    policyvers: Number(host.file("/sys/fs/selinux/policyvers")) || "unknown",
    config_mode: setting(config, "SELINUX") ?? "unknown",
    mode: enforce === "1" ? "enforcing" : "permissive",
    type: setting(config, "SELINUXTYPE") ?? "unknown",
  };
}

/** Of a parameter that is given twice, `cmdline` has the last value and `proc_cmdline` a list. */
function commandLine(line = "") {
  const [last, all] = [
    new Map<string, string | true>(),
    new Map<string, string | true | (string | true)[]>(),
  ];
  for (const word of line.match(/"[^"]*"|'[^']*'|\S+/g) ?? []) {
    const [name = "", value = true] = word.split(/=(.*)/, 2);
    const earlier = all.get(name);
    last.set(name, value);
    all.set(name, earlier === undefined || value === true ? value : [...[earlier].flat(), value]);
  }
  return { cmdline: last, proc_cmdline: all };
}

function resolver(text = ""): Data {
  const rows = text.split("\n").map((line) => line.trim().split(/\s+/));
  const all = (key: string) => rows.filter(([first]) => first === key).map((row) => row.slice(1));
  const options = all("options").at(-1);
  return {
    nameservers: all("nameserver").length > 0 ? all("nameserver").flat() : undefined,
    domain: all("domain").at(-1)?.[0],
    search: all("search").at(-1),
    sortlist: all("sortlist").at(-1),
    options:
      options &&
      new Map(options.map((one) => one.split(/:(.*)/)).map(([name = "", value]) => [name, value || true])),
  };
}

function standardBase(host: Sections): Data {
  const field = (label: string, name: string) =>
    host.text("lsb")
      ? new RegExp(`^${label}:\\s*"?(.*?)"?$`, "m").exec(host.text("lsb"))?.[1]
      : setting(host.file("/etc/lsb-release"), `DISTRIB_${name}`);
  const release = field("Release", "RELEASE");
  return {
    id: field("Distributor ID", "ID"),
    description: field("Description", "DESCRIPTION"),
    release,
    codename: field("Codename", "CODENAME"),
    major_release: release?.split(".")[0],
  };
}

function hostKeys(host: Sections): Record<string, string | undefined> {
  return Object.fromEntries(
    ["dsa", "rsa", "ecdsa", "ed25519"].flatMap((type) => {
      const [keytype, key] = host.file(`/etc/ssh/ssh_host_${type}_key.pub`)?.split(/\s+/) ?? [];
      return [
        [`ssh_host_key_${type}_public`, key],
        [`ssh_host_key_${type}_public_keytype`, keytype],
      ];
    }),
  );
}

function account(host: Sections) {
  const [real_user_id, effective_user_id, real_group_id] = host.lines("ids").map(Number);
  const [, , , , user_gecos, , user_shell] = host.text("account").split(":");
  return {
    user_gecos,
    user_shell,
    real_user_id,
    effective_user_id,
    real_group_id,
    effective_group_id: real_group_id,
  };
}

export function system(host: Sections): Record<string, Data | undefined> {
  const [, version, features] = /^systemd (\d+).*\n(.*)/.exec(host.text("systemd")) ?? [];
  const [one, five, fifteen] = (host.file("/proc/loadavg") ?? "")
    .split(" ")
    .map((load) => new Float(Number(load)));
  const [root, rootOfInit = root] = host.lines("roots");
  const bits = host.text("bits") || (host.text("machine").includes("64") ? "64" : "32");
  const isIntel = /^(x86_64|i[3-6]86)$/.test(host.text("machine"));
  return {
    ...distributionFile(host),
    ...account(host),
    ...commandLine(host.file("/proc/cmdline")),
    ...hostKeys(host),
    kernel_version: host.file("/proc/sys/kernel/version"),
    machine_id: host.file("/var/lib/dbus/machine-id") ?? host.file("/etc/machine-id"),
    userspace_bits: bits,
    userspace_architecture: isIntel ? { 64: "x86_64", 32: "i386" }[bits] : undefined,
    pkg_mgr: packageManager(host),
    selinux: selinux(host),
    selinux_python_present: true,
    apparmor: { status: host.has("/sys/kernel/security/apparmor") ? "enabled" : "disabled" },
    dns: resolver(host.file("/etc/resolv.conf")),
    lsb: standardBase(host),
    fips: host.file("/proc/sys/crypto/fips_enabled") === "1",
    is_chroot: root !== rootOfInit,
    loadavg: fifteen && { "1m": one, "5m": five, "15m": fifteen },
    iscsi_iqn: setting(host.file("/etc/iscsi/initiatorname.iscsi"), "InitiatorName") ?? "",
    hostnqn: /^nqn\..*/m.exec(host.file("/etc/nvme/hostnqn") ?? "")?.[0] ?? "",
    systemd: version && host.has("/run/systemd/system") ? { version: Number(version), features } : undefined,
  };
}

export function python(host: Sections): Record<string, Data | undefined> {
  const words = /^(\d+) (\d+) (\d+) (\w+) (\d+) (\w+) (\w+) (.*)/.exec(host.text("python"))?.slice(1);
  if (!words) return {};
  const [major = 0, minor = 0, micro = 0, , serial = 0] = words.map(Number);
  const [, , , releaselevel = "", , type, ssl, executable] = words;
  return {
    python: {
      version: { major, minor, micro, releaselevel, serial },
      version_info: [major, minor, micro, releaselevel, serial],
      executable,
      has_sslcontext: ssl === "True",
      type,
    },
    discovered_interpreter_python: executable,
    python_version: `${major}.${minor}.${micro}`,
  };
}
