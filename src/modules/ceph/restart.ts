import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { Unreadable } from "../../base/values/value.ts";
import { lastErrorLine } from "../commands/program-output.ts";
import { oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";
import { ceph, daemonField, idOf, timeoutField, typeOf } from "./client.ts";
import { readCluster } from "./cluster.ts";
import { objectionsTo, okToStopCommands } from "./ok-to-stop.ts";
import { findUnit, type Unit, withUnitFunctions } from "./units.ts";

const HOLDS = { masked: "its unit is masked", maintenance: "its host is in maintenance" };

/** A prompt may have been open for long, so the script makes the checks of the plan again. */
function restartScript({ name, unit, fsid, state, run }: Unit, seconds: number): Command {
  const refuse = (why: string) => sh`{ echo ${`${name} was left alone: ${why}`} >&2; exit 1; }`;
  const property = (key: string) => sh`"$(systemctl show --value -p ${key} -- ${unit})"`;
  const isLastManager = `"available":true,"active_name":"${idOf(name)}","num_standby":0`;
  const whileRunning = [
    ...(typeOf(name) === "mgr"
      ? [
          sh`managers=$(${ceph(seconds, "mgr", "stat", "--format", "json")}) || ${refuse("Ceph no longer answers")}`,
          sh`case $managers in *${isLastManager}*) ${refuse("no other manager is up")} ;; esac`,
        ]
      : []),
    ...okToStopCommands([name], seconds).map(
      (ask) => sh`${ask} >/dev/null || ${refuse("Ceph no longer says that it may stop")}`,
    ),
    sh`[ ${property("InvocationID")} = ${run} ] || ${refuse("it has been restarted or stopped meanwhile")}`,
  ];
  const lines = [
    // A host with no key gets no answer, and may still start what is dead.
    ...(typeOf(name) === "osd"
      ? [
          sh`case $(${ceph(seconds, "osd", "info", name)} 2>/dev/null) in *destroyed*) ${refuse("it is destroyed")} ;; esac`,
        ]
      : []),
    ...(state === "running" ? whileRunning : []),
    ...(fsid ? [sh`! in_maintenance ${fsid} || ${refuse(HOLDS.maintenance)}`] : []),
    sh`[ ${property("LoadState")} != masked ] || ${refuse(HOLDS.masked)}`,
    ...(state === "stopped"
      ? []
      : [sh`[ ${property("ActiveState")} != inactive ] || ${refuse("it has been stopped meanwhile")}`]),
    // Ceph's units allow only a few starts in half an hour. systemd has nothing to reset for a unit that it has forgotten.
    sh`systemctl reset-failed -- ${unit} 2>/dev/null`,
    sh`systemctl ${state === "running" ? "restart" : "start"} -- ${unit} && echo ${property("InvocationID")}`,
  ];
  return withUnitFunctions(lines.reduce((script, line) => sh`${script}\n${line}`));
}

export const cephRestart = defineModule({
  name: "ceph_restart",
  summary: "Starts or restarts one of this host's Ceph daemons through systemd, past its start limit.",
  notes: `It refuses a masked unit, a host in cephadm's maintenance, and an OSD that Ceph tells this host is destroyed. \
A daemon that runs is restarted only if Ceph tells this host that it may stop, both before the prompt and after it. \
A manager needs another that is up. It cannot be undone, and does not wait for the daemon. Returns \`run\`, for \`ceph_watch\`.`,
  example: `- ceph_restart: { name: osd.3, from: failed }
  register: restarted`,
  fields: {
    name: daemonField,
    from: oneOf(
      ["failed", "stopped", "running"],
      "The unit's state when the restart was decided. If it has come to run since, it is left running. If it has been stopped, the task fails.",
    ),
    timeout: timeoutField,
  },
  effect: "changes",
  irreversible: true,
  async inspect({ name, from, timeout }, { host, dryRun }) {
    const unit = await findUnit(host, name);
    if (unit.state !== "running" || from !== "running") return { unit, dryRun, objections: [] };
    const cluster = await readCluster(host, timeout, `ask from this host whether ${name} may stop`);
    return { unit, dryRun, objections: await objectionsTo(host, cluster, [name], timeout) };
  },
  plan({ name, from, timeout }, { unit, dryRun, objections }) {
    const refusal = (why: string) => new TaskFailure(`${name} is left alone: ${why}`);
    const runs = unit.state === "running";
    if (runs && from !== "running") return { result: { run: unit.run } };
    if (unit.hold === "masked" || unit.hold === "maintenance") throw refusal(HOLDS[unit.hold]);
    if (unit.state === "stopping" || (unit.state === "stopped" && from !== "stopped"))
      throw refusal("it has been stopped meanwhile");
    if (objections.length > 0) throw refusal(objections.join("; "));
    return {
      result: dryRun ? { run: new Unreadable("unknown", `the start of ${name}`) } : {},
      changes: [
        {
          kind: "command",
          subject: `systemctl ${runs ? "restart" : "start"} ${unit.unit}`,
          script: restartScript(unit, timeout),
          repeatable: !runs,
        },
      ],
    };
  },
  conclude(_, [output]) {
    if (output?.code === 0) return { run: `${output.stdout}`.trim() };
    return { failed: true, msg: output && lastErrorLine(output) };
  },
});
