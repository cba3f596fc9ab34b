import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { duration, flag } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { inspectUnit, planUnit } from "../../services/units.ts";
import { askSources, readChrony } from "./read.ts";
import { describeStep, stepAtStart } from "./step.ts";

export const chronyStart = defineModule({
  name: "chrony_start",
  summary: "Starts or restarts chronyd, unless that would step the clock further than is allowed.",
  notes: `A start steps the clock through \`makestep\`, \`initstepslew\` or \`-s\`. So it first measures the offset, as \
\`clock_status\` does. It refuses a configuration that chronyd would refuse. A rollback stops a daemon that was \
started. It does not repeat a restart, which could step the clock unasked, and it takes no step back.`,
  example: "- chrony_start: { max_step: 2 }",
  fields: {
    max_step: duration("The largest step to allow.").default(0),
    unknown_step: flag("Allow a step whose size cannot be measured.").default(false),
    restart: flag("Restart it if it runs.").default(false),
  },
  effect: "changes",
  async inspect(_, context) {
    const chrony = await readChrony(context.host);
    if (!chrony.unit) throw new TaskFailure("chronyd has no systemd unit here");
    const unit = await inspectUnit(chrony.unit, { state: "started", enabled: undefined }, context);
    return { chrony, unit, step: stepAtStart(chrony, await askSources(context.host, chrony.config)) };
  },
  plan({ max_step, unknown_step, restart }, { chrony, unit, step }) {
    if (unit.running && !restart) return { result: {} };
    if (chrony.configError) throw new TaskFailure(`chronyd would not start: ${chrony.configError}`);
    if (step === "unknown" ? !unknown_step : Math.abs(step) > max_step)
      throw new TaskFailure(
        `a start of chronyd may step the clock ${describeStep(step)}, which was not allowed`,
      );
    const display = step === 0 ? undefined : { text: `It may step the clock ${describeStep(step)}.` };
    if (!unit.running)
      return { result: {}, display, changes: planUnit(unit, { state: "started", enabled: undefined }) };
    const script = sh`systemctl reset-failed -- ${unit.id} 2>/dev/null; systemctl restart -- ${unit.id}`;
    return {
      result: {},
      display,
      changes: [{ kind: "command", subject: `systemctl restart ${unit.id}`, script }],
    };
  },
});
