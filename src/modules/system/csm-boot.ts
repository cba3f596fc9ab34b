import { sh } from "../../base/shell.ts";
import { outputOf } from "../../host/replies/output.ts";
import { defineModule } from "../module.ts";
import { whyItWipes } from "./boot-parameters.ts";

const RECOVERY = "/metal/recovery";
const GRUB = `${RECOVERY}/boot/grub2/grub.cfg`;

const LOOK = sh`show() { [ ! -e "$2" ] || { text=$(timeout 10 cat "$2") && printf '%s\\n' "$text" | sed "s/^/$1 /"; } || exit; }
show running /proc/cmdline
show kexec /sys/kernel/kexec_loaded
show xname /etc/cray/xname
show installer /etc/pit-release
show grub ${GRUB}
[ ! -d ${RECOVERY} ] || echo "recovery yes"
echo "hostname $(uname -n)"`;

export function judgeBoot(text: string) {
  const lines = (key: string) =>
    [...text.matchAll(new RegExp(`^${key} (.*)$`, "gm"))].map(([, rest = ""]) => rest);
  const [running = "", xname = "", hostname = ""] = ["running", "xname", "hostname"].map((key) =>
    lines(key)[0]?.trim(),
  );
  const present = xname !== "" || lines("recovery").length > 0 || /(^| )metal\./.test(running);
  const entries = lines("grub").filter((line) => /^\s*\$?linux(efi|16)?\s/.test(line));
  const wipes = (how: string, parameters: string) => {
    const why = whyItWipes(parameters, false);
    return why && `A boot ${how} would wipe its disks: ${why}.`;
  };
  const isInstaller = lines("installer").length > 0 || /(^|-)pit($|\.)/.test(hostname);
  const obstacles = [
    isInstaller && "It is the installer (PIT), and would not come back as it is.",
    present && !xname && "It has no /etc/cray/xname, so its next boot cannot be looked up in BSS.",
    lines("recovery").length > 0 &&
      entries.length === 0 &&
      `${GRUB} is missing or has no entry, so a boot from disk cannot be checked. Is BOOTRAID mounted?`,
    ...entries.map((entry) => wipes(`from disk (${GRUB})`, entry)),
    // A kernel that waits for kexec is mostly given the running one's parameters.
    present && lines("kexec")[0] === "1" && wipes("by kexec", running),
  ];
  return {
    present,
    xname,
    installer: isInstaller,
    obstacles: [...new Set(obstacles.flatMap((one) => one || []))],
  };
}

export const csmBoot = defineModule({
  name: "csm_boot",
  summary: "Reads what a CSM node itself knows of its next boot.",
  notes: `Returns \`present\` (it is a CSM node), \`xname\`, \`installer\` and \`obstacles\`. That has a sentence if the host is the \
installer, if an entry of \`${GRUB}\` would wipe its disks or reset its overlay, or if that cannot be told. The running \
kernel's parameters count only while a kernel is loaded for kexec. [\`csm_node\`](#csm_node) reads a boot from the network.`,
  example: "csm_boot:\nregister: boot",
  fields: {},
  effect: "reads",
  inspect: async (_, { host }) => outputOf(await host.run(LOOK), "read how the host boots"),
  plan: (_, text) => ({ result: judgeBoot(text) }),
});
