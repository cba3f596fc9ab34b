import type { Lab, LabHost } from "../../lab.ts";
import type { Files } from "../../machine/disk.ts";

export const GRUB = "/metal/recovery/boot/grub2/grub.cfg";
export const BGP_TEST = "/opt/cray/tests/install/ncn/tests/goss-switch-bgp-neighbor-aruba-or-mellanox.yaml";

const script = (text: string) => ({ content: `#!/bin/bash\n${text}\n`, mode: 0o755 });

export const shutdownFiles: Files = { "/usr/local/sbin/shutdown": script('exec -a shutdown systemctl "$@"') };

/** Stand-ins for CSM's commands. Each answers from a file in /srv/csm. */
const CRAY = `case $1 in
  bss) params=$(cat "/srv/csm/$5.params") && printf '[{"hosts": ["%s"], "params": "%s"}]\\n' "$5" "$params" ;;
  cfs) printf '{"id": "%s", "configurationStatus": "%s"}\\n' "$4" "$(cat /srv/csm/status)" ;;
esac`;

export const grubWith = (parameters: string) =>
  `menuentry "Linux" {\n  linuxefi $prefix/../kernel root=live:LABEL=SQFSRAID ${parameters}\n}\n`;

export const setBss = (master: LabHost, { xname }: LabHost, parameters: string) =>
  master.write(`/srv/csm/${xname}.params`, `metal.server=s3://boot-images/rootfs ${parameters}`);

/** Makes the hosts look like CSM's nodes, all of which keep their disks. */
export async function dressAsCsm(master: LabHost, hosts: LabHost[]): Promise<void> {
  await master.write("/usr/local/bin/cray", script(CRAY).content, 0o755);
  await master.write("/usr/local/bin/goss", script("grep Established /srv/csm/bgp").content, 0o755);
  await master.write(BGP_TEST, "");
  await master.write("/srv/csm/status", "configured");
  await master.write("/srv/csm/bgp", "Established");
  for (const host of hosts) {
    await host.write("/etc/cray/xname", `${host.xname}\n`);
    await host.write(GRUB, grubWith("metal.no-wipe=1"));
    await setBss(master, host, "metal.no-wipe=1");
  }
}

/** Boots each host again when it has shut down, for as long as the lab runs. `whileOff` comes first. */
export function bootAgain(
  lab: Lab,
  whileOff: (host: LabHost) => Promise<unknown> | unknown = () => {},
): void {
  const isRunning = () =>
    lab.operator.run("true").then(
      ({ code }) => code === 0,
      () => false,
    );
  const watch = async (host: LabHost) => {
    for (;;) {
      const isOff = await host.awaitShutdown().then(
        () => true,
        () => false,
      );
      if (!(await isRunning())) return;
      if (!isOff) continue;
      await whileOff(host);
      await host.boot();
    }
  };
  for (const host of lab.hosts) void watch(host);
}
