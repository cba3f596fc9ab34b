import { expect, test } from "vitest";
import { orderOf } from "../../../src/modules/kubernetes/nodes/reboot-order.ts";
import { whyItWipes } from "../../../src/modules/system/boot-parameters.ts";
import { judgeBoot } from "../../../src/modules/system/csm-boot.ts";

test.each([
  ["metal.no-wipe=1", true, false],
  ["metal.no-wipe", true, false],
  ["metal.no-wipe=0", true, true],
  ["metal.no-wipe=off", true, true],
  ["metal.no-wipe=1 metal.no-wipe=0", true, true],
  ["xmetal.no-wipe=1", true, true],
  ["quiet", false, false],
  ["metal.server=http://pit/image", false, true],
  ["metal.no-wipe=1 rd.live.overlay.reset=1", true, true],
  ["metal.no-wipe=1 rd.live.overlay.reset=0", true, false],
])("a boot with %j (from the network: %s) wipes: %s", (parameters, isFromNetwork, wipes) => {
  expect(whyItWipes(parameters, isFromNetwork) !== undefined).toBe(wipes);
});

const NODE = "hostname ncn-w001\nxname x1\nrunning metal.no-wipe=0\n";

test.each([
  ["hostname hospital\nrunning quiet\n", ""],
  [NODE, ""],
  [`${NODE}kexec 1\n`, "by kexec"],
  [`${NODE}recovery yes\n`, "Is BOOTRAID mounted?"],
  [`${NODE}recovery yes\ngrub linux /k metal.no-wipe=1\ngrub   linuxefi /k metal.no-wipe=0\n`, "from disk"],
  ["hostname ncn-w001\nrunning metal.no-wipe=1\n", "no /etc/cray/xname"],
  ["hostname eniac-ncn-m001-pit\n", "the installer"],
])("the host %j has the obstacle %j", (text, words) => {
  expect(judgeBoot(text).obstacles).toEqual(words ? [expect.stringContaining(words)] : []);
});

const machine = (hostname) => ({
  hostname,
  machine_id: "",
  uuid: "",
  boot_id: "",
  started: "",
  addresses: [],
});
const SITE = {
  machines: Object.fromEntries(
    ["m1", "m2", "w9", "w10", "s1"].map((name, at) => [`x${9 - at}`, machine(name)]),
  ),
  masters: ["x9", "x8"],
  workers: ["x7", "x6", "x9"],
};
const namesOf = (hosts) => hosts.map((host) => SITE.machines[host].hostname).join(" ");

test("hosts go by kind and their own names, and this machine goes last", () => {
  expect(namesOf(orderOf(SITE))).toBe("s1 w10 w9 m2 m1");
  expect(namesOf(orderOf(SITE, machine("w10")))).toBe("s1 w9 m2 m1 w10");
});

test("one machine is not rebooted under two names", () => {
  expect(() => orderOf({ ...SITE, machines: { a: machine("m1"), b: machine("m1") } })).toThrow("one machine");
});
