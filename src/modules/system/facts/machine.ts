import type { Data } from "../../../base/values/value.ts";
import { DMI_NAMES } from "./names.ts";
import type { Sections } from "./sections.ts";

/** SMBIOS's chassis types, from 0. */
const CHASSIS =
  `Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,
Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,
Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,
Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC`.split(/,\s*/);

const dmi = (host: Sections, name: string) => host.file(`/sys/devices/virtual/dmi/id/${name}`);

type Sign = [isSeen: boolean, type: string, role?: "host"];

/** In the order in which they count: a container before the machine that it runs on. */
function signs(host: Sections): Sign[] {
  const [product = "", vendor = "", bios = ""] = ["product_name", "sys_vendor", "bios_vendor"].map((name) =>
    dmi(host, name),
  );
  const [cgroups, manager] = [host.file("/proc/1/cgroup") ?? "", host.file("/run/systemd/container") ?? ""];
  const container = host.text("container").slice("container=".length);
  const isLoaded = (module: string) => host.lines("modules").some((row) => row.startsWith(`${module} `));
  const controlsXen = host.file("/proc/xen/capabilities")?.includes("control_d") === true;
  return [
    [/\/docker(\/|-[\da-f]+\.scope)/.test(cgroups), "docker"],
    [/\/lxc\/|\/machine-lxc/.test(cgroups), "lxc"],
    [cgroups.includes("/system.slice/containerd.service"), "containerd"],
    [container.startsWith("lxc"), "lxc"],
    [container.startsWith("podman"), "podman"],
    [container !== "", "container"],
    [manager !== "", manager],
    [host.has("/.dockerenv"), "docker"],
    [controlsXen, "xen", "host"],
    [host.has("/proc/xen") && !controlsXen, "xen"],
    [/^(KVM|KVM Server|Bochs|AHV|CloudStack KVM Hypervisor)$/.test(product), "kvm"],
    [vendor === "oVirt", "oVirt"],
    [vendor === "Red Hat" && dmi(host, "product_family") === "RHV", "RHV"],
    [vendor === "Red Hat" && product === "RHEV Hypervisor", "RHEV"],
    [product.startsWith("VMware"), "VMware"],
    [/^OpenStack (Compute|Nova)$/.test(product), "openstack"],
    [bios === "Xen", "xen"],
    [bios === "innotek GmbH", "virtualbox"],
    [/^(Amazon EC2|DigitalOcean|Hetzner|Linode)$/.test(bios), "kvm"],
    [/^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/.test(vendor), "kvm"],
    [vendor === "KubeVirt", "KubeVirt"],
    [vendor === "Microsoft Corporation", "VirtualPC"],
    [vendor.startsWith("Parallels Software"), "parallels"],
    [vendor === "OpenStack Foundation", "openstack"],
    [host.text("processors").includes("QEMU Virtual CPU"), "kvm"],
    [isLoaded("kvm"), "kvm", "host"],
    [isLoaded("vboxdrv"), "virtualbox", "host"],
    [isLoaded("virtio"), "kvm"],
    [product.includes("BHYVE"), "bhyve"],
    [host.has("/dev/kvm"), "kvm", "host"],
  ];
}

function virtualization(host: Sections) {
  const seen = signs(host).flatMap(([isSeen, type, role = "guest"]) => (isSeen ? { type, role } : []));
  const types = (wanted: string) => seen.filter(({ role }) => role === wanted).map(({ type }) => type);
  const isContainer =
    host.file("/run/systemd/container") ||
    types("guest").some((type) => /^(docker|lxc|podman|containerd)$/.test(type));
  return {
    virtualization_type: seen[0]?.type ?? "NA",
    virtualization_role: seen[0]?.role ?? "NA",
    virtualization_tech_guest: [...new Set([...types("guest"), ...(isContainer ? ["container"] : [])])],
    virtualization_tech_host: [...new Set(types("host"))],
  };
}

/** The firmware's description, the processors, and what the host runs on. */
export function machine(host: Sections): Record<string, Data | undefined> {
  const chassis = dmi(host, "chassis_type");
  const value = (row: string) => row.replace(/^[^:]*:\s*/, "");
  return {
    ...Object.fromEntries(
      DMI_NAMES.map((name) => [name, dmi(host, name.replace("system_", "sys_")) ?? "NA"]),
    ),
    form_factor: chassis ? (CHASSIS[Number(chassis)] ?? `unknown (${chassis})`) : "NA",
    processor: host.lines("processors").map(value),
    ...host.from("nproc", { processor_nproc: Number(host.text("nproc")) }),
    flags: host.text("flags") ? value(host.text("flags")).split(" ") : undefined,
    ...virtualization(host),
  };
}
