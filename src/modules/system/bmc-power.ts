import { sh } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { duration, text } from "../fields.ts";
import { defineModule } from "../module.ts";

export function powerOf({ code, stdout, stderr }: Output): { state: string; cause: string } {
  const [, state] = /^Chassis Power is (on|off)$/m.exec(`${stdout}`) ?? [];
  if (code === 0 && state) return { state, cause: "" };
  const said =
    `${stderr}`.trim().split("\n").at(-1) || `ipmitool gave no power state, and exited with ${code}`;
  const cause = { 124: "it did not answer in time", 127: "this host has no ipmitool" }[code] ?? said;
  return { state: "unknown", cause };
}

export const bmcPower = defineModule({
  name: "bmc_power",
  summary: "Asks a BMC whether its machine has power, with the host's `ipmitool`.",
  notes:
    "Returns `state`: `on`, `off`, or `unknown` with a `cause`. It never changes the power. " +
    "The password is not on ipmitool's command line.",
  example: 'bmc_power: { name: ncn-w002-mgmt, password: "{{ bmc_password }}" }\nregister: power',
  fields: {
    name: text("The BMC's name or address."),
    user: text("The BMC's user.").default("root"),
    password: text("That user's password."),
    wait: duration("How long it may take to answer.").default(30),
  },
  effect: "reads",
  inspect: ({ name, user, password, wait }, { host }) =>
    host.run(sh`export ${`IPMI_PASSWORD=${password}`}
timeout ${Math.max(1, Math.ceil(wait))} ipmitool -I lanplus -H ${name} -U ${user} -E chassis power status`),
  plan: (_, output) => ({ result: powerOf(output) }),
});
