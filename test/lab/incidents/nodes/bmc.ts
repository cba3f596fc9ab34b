import type { HostSpec, Lab, LabHost } from "../../lab.ts";
import { until } from "../../machine/process.ts";
import { restarts, service } from "../../site/units.ts";

export const BMC_PASSWORD = "initial0-of-the-lab";

const LAN = `name "bmc"
set_working_mc 0x20
  startlan 1
    addr 0.0.0.0 623
    priv_limit admin
    allowed_auths_admin md5
    guid 0123456789abcdef0123456789abcdef
  endlan
  chassis_control "/usr/local/bin/chassis"
  user 2 true "root" "${BMC_PASSWORD}" admin 10 md5
`;

const COMMANDS = `mc_setbmc 0x20
mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02
mc_enable 0x20
`;

/** A host that runs OpenIPMI's simulator of a BMC. Its power sensor is a file, which `setPower` writes. */
export const bmcHost = (name: string): HostSpec => ({
  name,
  systemd: true,
  packages: { debian: ["openipmi"] },
  files: {
    "/etc/bmc/lan.conf": LAN,
    "/etc/bmc/commands": COMMANDS,
    "/etc/bmc/power": "1\n",
    "/usr/local/bin/chassis": { content: '#!/bin/sh\necho "power:$(cat /etc/bmc/power)"\n', mode: 0o755 },
    ...service("bmc", "Simulated BMC", [
      "ExecStart=/usr/bin/ipmi_sim -n -p -c /etc/bmc/lan.conf -f /etc/bmc/commands -s /run",
      ...restarts,
    ]),
  },
});

export const setPower = (bmc: LabHost, isOn: boolean) => bmc.write("/etc/bmc/power", isOn ? "1\n" : "0\n");

/** Gives the BMC the name that CSM has for a node's, and waits until it answers. */
export async function attachBmc(lab: Lab, bmc: LabHost, node: LabHost): Promise<void> {
  for (const host of lab.hosts)
    await host.sh(`sed -i 's/^[0-9.]* *${node.name}-mgmt/${bmc.address} ${node.name}-mgmt/' /etc/hosts`);
  await until(async () => (await bmc.sh("ss -Hlun sport 623")) !== "", "the BMC");
}
