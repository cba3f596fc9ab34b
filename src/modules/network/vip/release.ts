import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../../base/shell.ts";
import { toJson } from "../../../base/values/value.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import { field } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { planStartOrStop, unitState } from "../../services/state.ts";
import { showUnit } from "../../services/systemctl.ts";
import functions from "./kept.sh?raw";
import { type Assigned, configField, isInNetwork, readSurvey } from "./survey.ts";

const keepersShape = z.record(z.string(), z.string().regex(/^[\da-f]{2}(:[\da-f]{2})+$/i));

const subjectOf = ({ address }: Assigned) => `address ${address}`;

function planRemoval(one: Assigned, all: Assigned[]): PlannedSetting {
  const { address, prefix, device } = one;
  const followers = all.filter(
    (other) => other.isSecondary && other.device === device && other.prefix === prefix,
  );
  if (!one.isSecondary && followers.some((other) => isInNetwork(other.address, one)))
    throw new TaskFailure(
      `${address} is the first address of its network on ${device}, so the others would go too`,
    );
  const ip = sh`PATH=$PATH:/usr/sbin:/sbin ip`;
  return {
    kind: "setting",
    subject: subjectOf(one),
    from: "held",
    to: "not held",
    read: sh`found=$(${ip} -o address show to ${address}) && if [ -n "$found" ]; then echo held; else echo not held; fi`,
    apply: sh`${ip} address del ${`${address}/${prefix}`} dev ${device}`,
    restore: sh`${ip} address add ${`${address}/${prefix}`} dev ${device}`,
  };
}

export const vipRelease = defineModule({
  name: "vip_release",
  summary: "Has the host give up virtual IPs that another host holds too.",
  notes: `It stops keepalived, or removes the addresses if keepalived does not run. In the same command, it first asks \
each other holder for its address by ARP, and fails if one does not answer. So it drops no last holder, however \
old the plan is. It is for IPv4. A rollback starts keepalived, or adds the addresses again.`,
  example: 'vip_release: { kept_by: { 10.252.1.2: "b8:59:9f:1d:d8:4e" } }',
  fields: {
    kept_by: field(
      "mapping",
      "For each address, the MAC address of the holder that stays.",
      "a mapping of addresses to MAC addresses",
      (value) => keepersShape.safeParse(toJson(value)).data,
    ),
    config: configField,
  },
  effect: "changes",
  async inspect({ kept_by, config }, { host }) {
    const { survey, assigned } = await readSurvey(host, config, { always: true });
    const held = assigned.filter((one) => one.address in kept_by && !host.planned(subjectOf(one)));
    const runs = held.length > 0 && ["running", "frozen"].includes(survey.keepalived);
    const unit = runs ? await unitState(host, "keepalived", await showUnit(host, "keepalived")) : undefined;
    return { survey, assigned, held, unit };
  },
  plan({ kept_by }, { survey, assigned, held, unit }) {
    const guarded = (change: PlannedSetting, addresses: Assigned[]): PlannedSetting => {
      const checks = addresses.map(
        ({ address, device }) => sh`is_kept ${address} ${device} ${kept_by[address] ?? ""} || exit\n`,
      );
      return { ...change, apply: sh`${shellCode(functions)}${checks}${change.apply}` };
    };
    if (!unit) return { result: {}, changes: held.map((one) => guarded(planRemoval(one, assigned), [one])) };
    const needed = survey.addresses.find((one) => one.held && !(one.address in kept_by));
    if (needed) throw new TaskFailure(`to stop keepalived would also drop ${needed.address}`);
    if (unit.status.ActiveState === "inactive" || unit.status.ActiveState === "failed")
      throw new TaskFailure("keepalived runs outside its systemd unit, so it cannot be stopped");
    return { result: {}, changes: unit.running ? [guarded(planStartOrStop(unit), held)] : [] };
  },
});
