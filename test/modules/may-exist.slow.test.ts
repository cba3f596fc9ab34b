import { afterAll, beforeAll, expect, test } from "vitest";
import { MAY_EXIST } from "../../src/modules/services/systemctl.ts";
import { type Lab, startLab } from "../lab/lab.ts";

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: [{ name: "node", systemd: true }] });
});
afterAll(() => lab?.stop());

test("a unit that runs with no file is found, also without the link that an older systemd lacks", async () => {
  const printed = await lab.host("node").sh(`${MAY_EXIST.text}
say() { if may_exist gone; then echo yes; else echo no; fi; }
printf '[Service]\\nExecStart=/bin/sleep 300\\n' >/etc/systemd/system/gone.service
systemctl start gone; rm /etc/systemd/system/gone.service; say
rm /run/systemd/units/invocation:gone.service; say
systemctl stop gone 2>/dev/null; say`);
  expect(printed.trim().split("\n")).toEqual(["yes", "yes", "no"]);
});
