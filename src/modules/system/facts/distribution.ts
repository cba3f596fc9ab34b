import type { Sections } from "./sections.ts";

/** Ansible's names for a distribution and its family, by the ID in os-release. */
const KNOWN: Record<string, [name: string, family: string]> = {
  almalinux: ["AlmaLinux", "RedHat"],
  alpine: ["Alpine", "Alpine"],
  amzn: ["Amazon", "RedHat"],
  arch: ["Archlinux", "Archlinux"],
  centos: ["CentOS", "RedHat"],
  debian: ["Debian", "Debian"],
  fedora: ["Fedora", "RedHat"],
  ol: ["OracleLinux", "RedHat"],
  "opensuse-leap": ["openSUSE Leap", "Suse"],
  "opensuse-tumbleweed": ["openSUSE Tumbleweed", "Suse"],
  rhel: ["RedHat", "RedHat"],
  rocky: ["Rocky", "RedHat"],
  sle_hpc: ["SLE_HPC", "Suse"],
  sles: ["SLES", "Suse"],
  sles_sap: ["SLES_SAP", "Suse"],
  suse: ["SUSE", "Suse"],
  ubuntu: ["Ubuntu", "Debian"],
};

/** `product` is where SUSE's link to its base product leads. */
export function distribution(osRelease: string, debianVersion: string, product = "") {
  const value = (name: string) => new RegExp(`^${name}=["']?(.*?)["']?$`, "m").exec(osRelease)?.[1];
  const id = value("ID") ?? "";
  const isForSap = product.endsWith("SLES_SAP.prod") || /^(server|sles)-sap$/.test(value("VARIANT_ID") ?? "");
  const name = isForSap ? "SLES_SAP" : (KNOWN[id]?.[0] ?? value("NAME") ?? "NA");
  const relatives = [id, ...(value("ID_LIKE") ?? "").split(" ")];
  const family = relatives.map((relative) => KNOWN[relative]?.[1]).find(Boolean) ?? name;
  // Debian's os-release leaves out the point release.
  const version =
    (id === "debian" && /^\d/.test(debianVersion) ? debianVersion : value("VERSION_ID")) ?? "NA";
  const [major = "", minor = "0"] = version.split(".");
  const isStream = value("NAME") === "CentOS Stream";
  const codename = isStream
    ? "Stream"
    : value("VERSION_CODENAME") || /\((.*)\)/.exec(value("VERSION") ?? "")?.[1];
  return {
    distribution: name,
    distribution_version: version,
    distribution_major_version: major,
    distribution_release: family === "Suse" ? minor : (codename ?? "NA"),
    os_family: family,
  };
}

/** The files that Ansible knows a distribution by, in its order, each with what it must hold. */
const RELEASE_FILES: [variety: string, path: string, mark: RegExp][] = [
  ["OracleLinux", "/etc/oracle-release", /./],
  ["CentOS", "/etc/centos-release", /CentOS Stream/],
  ["RedHat", "/etc/redhat-release", /./],
  ["Amazon", "/etc/os-release", /Amazon/],
  ["Alpine", "/etc/alpine-release", /./],
  ["Archlinux", "/etc/os-release", /Arch Linux/],
  ["SUSE", "/etc/os-release", /suse/i],
  ["Debian", "/etc/os-release", /Debian|Raspbian|Ubuntu|Kali|Devuan|Cumulus|Mint/],
  ["Flatcar", "/etc/os-release", /^ID=flatcar/m],
  ["NA", "/etc/os-release", /./],
];

export function distributionFile(host: Sections) {
  const [variety, path = ""] = RELEASE_FILES.find(([, one, mark]) => mark.test(host.file(one) ?? "")) ?? [];
  const text = host.file(path) ?? "";
  const minor = {
    Debian: /Debian|Raspbian/.test(text)
      ? /\d+\.(\d+)/.exec(host.file("/etc/debian_version") ?? "")?.[1]
      : undefined,
    Amazon: /VERSION_ID="\d+\.(\d+)/.exec(text)?.[1] ?? "NA",
  };
  return {
    distribution_file_variety: variety,
    distribution_file_path: variety && path,
    distribution_file_parsed: variety && true,
    distribution_file_search_string: path.endsWith("/os-release")
      ? undefined
      : /Red Hat|Oracle Linux/.exec(text)?.[0],
    distribution_minor_version: variety === "Debian" || variety === "Amazon" ? minor[variety] : undefined,
  };
}
