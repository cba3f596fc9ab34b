import { didYouMean } from "../../../base/errors/suggest.ts";
import { TaskFailure } from "../../../base/errors/task-failure.ts";

const DMI = `bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
  chassis_asset_tag chassis_serial chassis_vendor chassis_version form_factor product_name product_serial product_uuid
  product_version system_vendor`;
const HOST_KEYS = ["dsa", "rsa", "ecdsa", "ed25519"]
  .map((type) => `ssh_host_key_${type}_public ssh_host_key_${type}_public_keytype`)
  .join(" ");

/**
 * Ansible's facts: by the group that one request gathers, and then by the subset that `gather_subset` knows
 * them as. A journal keeps each group as it was gathered, so a new fact needs a new group.
 */
const TABLE = {
  common: {
    distribution:
      "distribution distribution_version distribution_major_version distribution_release os_family",
    platform: "system kernel machine architecture nodename hostname fqdn domain",
    service_mgr: "service_mgr",
    date_time: "date_time",
    user: "user_id user_uid user_gid user_dir",
    env: "env",
    hardware: `uptime_seconds memtotal_mb memfree_mb swaptotal_mb swapfree_mb memory_mb processor_count
      processor_cores processor_threads_per_core processor_vcpus`,
    network: "default_ipv4 all_ipv4_addresses interfaces",
  },
  system: {
    distribution: `distribution_file_variety distribution_file_path distribution_file_parsed
      distribution_file_search_string distribution_minor_version`,
    platform: "kernel_version machine_id userspace_bits userspace_architecture",
    user: "user_gecos user_shell real_user_id effective_user_id real_group_id effective_group_id",
    selinux: "selinux selinux_python_present",
    cmdline: "cmdline proc_cmdline",
    ssh_pub_keys: HOST_KEYS,
    chroot: "is_chroot",
    iscsi: "iscsi_iqn",
    nvme: "hostnqn",
    pkg_mgr: "pkg_mgr",
    apparmor: "apparmor",
    dns: "dns",
    fips: "fips",
    lsb: "lsb",
    loadavg: "loadavg",
    systemd: "systemd",
  },
  python: { python: "python", min: "discovered_interpreter_python", platform: "python_version" },
  mounts: { hardware: "mounts" },
  devices: { hardware: "devices device_links" },
  machine: {
    hardware: `${DMI} processor processor_nproc flags`,
    virtual: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host",
  },
  interfaces: { network: "default_ipv6 all_ipv6_addresses locally_reachable_ips" },
  local: { local: "ansible_local" },
  lacking: {
    hardware: "lvm",
    caps: "system_capabilities system_capabilities_enforced",
    fibre_channel_wwn: "fibre_channel_wwn",
    facter: "facter",
    ohai: "ohai",
    min: "module_setup gather_subset",
  },
};

export type FactGroup = Exclude<keyof typeof TABLE, "lacking">;

const FACTS = new Map(
  Object.entries(TABLE).flatMap(([group, subsets]) =>
    Object.entries(subsets).flatMap(([subset, names]) =>
      names.split(/\s+/).map((name) => [name, { group: group as keyof typeof TABLE, subset }] as const),
    ),
  ),
);

const FACT_GROUPS = Object.keys(TABLE).filter((group): group is FactGroup => group !== "lacking");
export const DMI_NAMES = DMI.split(/\s+/);

/** The keys of `ansible_facts`, but for those of the host's interfaces. */
export const FACT_NAMES: ReadonlySet<string> = new Set(FACTS.keys());

/** `ansible_local` is the one fact whose key has the prefix too. */
export const variableOfFact = (name: string) => (name === "ansible_local" ? name : `ansible_${name}`);

export function factOfVariable(name: string): string | undefined {
  if (name === "ansible_local") return name;
  return name.startsWith("ansible_") ? name.slice("ansible_".length) : undefined;
}

export const factOfInterface = (name: string) => name.replace(/[-:]/g, "_");

export function groupOf(name: string): FactGroup | undefined {
  const group = FACTS.get(name)?.group;
  return group === "lacking" ? undefined : group;
}

/** Why Ansible would have this fact, if the host's facts are gathered and it is not among them. */
export function whyLacking(name: string): string | undefined {
  const group = FACTS.get(name)?.group;
  if (group === "python") return "the host has no Python 3";
  return group === "lacking" ? "runbook does not gather it" : undefined;
}

/** A fact that has no name of Ansible's is an interface. */
export const subsetOf = (name: string) => FACTS.get(name)?.subset ?? "network";

const SUBSETS = [...new Set([...FACTS.values()].map(({ subset }) => subset))];
const MINIMAL =
  "min apparmor caps cmdline date_time distribution dns env fips local lsb pkg_mgr platform python selinux service_mgr ssh_pub_keys user".split(
    " ",
  );
const NEEDS: Record<string, string[]> = {
  hardware: ["platform"],
  network: ["platform", "distribution"],
  pkg_mgr: ["distribution"],
  service_mgr: ["platform", "distribution"],
};

/** The subsets that a `gather_subset` comes to. The minimal ones are in unless they are excluded. */
export function subsetsFor(written: string[]): Set<string> {
  const words = written.length > 0 ? written.map((word) => word.trim()) : ["all"];
  const isExcluded = (subset: string) =>
    words.includes(`!${subset}`) || words.includes(MINIMAL.includes(subset) ? "!min" : "!all");
  const named = words
    .filter((word) => !word.startsWith("!") && word !== "all" && word !== "min")
    .map((word) => {
      const subset = SUBSETS.includes(word) ? word : FACTS.get(word)?.subset;
      if (subset) return subset;
      const hint = didYouMean(word, SUBSETS) ?? `there are all, ${SUBSETS.toSorted().join(", ")}`;
      throw new TaskFailure(`"${word}" is no subset of the facts; ${hint}`);
    });
  const chosen = [...(words.includes("all") ? SUBSETS : MINIMAL).filter((one) => !isExcluded(one)), ...named];
  return new Set(chosen.flatMap((subset) => [subset, ...(NEEDS[subset] ?? [])]));
}

/** The groups that hold the wanted facts. `mayWantInterface` is for those whose names only the host knows. */
export function groupsWith(isWanted: (name: string) => boolean, mayWantInterface: boolean): FactGroup[] {
  const groups = [...FACT_NAMES].filter(isWanted).map(groupOf);
  return FACT_GROUPS.filter(
    (group) => groups.includes(group) || (mayWantInterface && (group === "interfaces" || group === "common")),
  );
}
