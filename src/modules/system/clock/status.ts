import * as z from "zod";
import { flag } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { type Answer, askSources, type Chrony, readChrony, readLead } from "./read.ts";
import { stepAtStart } from "./step.ts";

export const clockShape = z.object({
  host: z.string(),
  names: z.array(z.string()),
  lead: z.tuple([z.number(), z.number()]),
  state: z.enum(["unused", "stopped", "silent", "running"]),
  unit: z.string().nullable(),
  config_error: z.string().nullable(),
  servers: z.array(z.string()),
  source: z.string().nullable(),
  local: z.boolean(),
  behind: z.number(),
  steps_above: z.number().nullable(),
  answers: z.array(z.object({ name: z.string(), peer: z.boolean(), behind: z.number() })).nullable(),
  start_step: z.union([z.number(), z.literal("unknown")]).nullable(),
});

export type Clock = z.infer<typeof clockShape>;

export function clockOf(host: string, lead: Clock["lead"], chrony: Chrony, answers?: Answer[]): Clock {
  const { state, config, names, behind } = chrony;
  const written = config?.sources.filter(({ isPeer }) => !isPeer).map(({ name }) => name) ?? [];
  const makestep = state === "running" ? config?.makestep : undefined;
  return {
    ...{ host, names, lead, state, behind },
    unit: chrony.unit ?? null,
    config_error: chrony.configError ?? null,
    servers: [...new Set([...written, ...chrony.servers])],
    source: chrony.source ?? null,
    local: chrony.isLocal || config?.hasLocal === true,
    steps_above: makestep && (makestep.updates < 0 || !chrony.hasUpdated) ? makestep.threshold : null,
    answers: answers?.map(({ name, isPeer, behind }) => ({ name, peer: isPeer, behind })) ?? null,
    start_step: answers ? stepAtStart(chrony, answers) : null,
  };
}

export const clockStatus = defineModule({
  name: "clock_status",
  summary: "Reads the host's clock, and what chrony knows of it.",
  notes: `Offsets are in seconds. It needs chrony 4 to read the configuration and to measure. Returns:

| Field | Meaning |
|---|---|
| \`host\`, \`names\` | The inventory's name, and the host's own name and addresses |
| \`lead\` | The least and the most that its clock can be ahead of this machine's |
| \`state\`, \`unit\` | \`running\`, \`stopped\`, \`silent\` (it runs, and does not answer) or \`unused\` (not installed, not enabled, or replaced by another daemon) |
| \`config_error\` | Why chronyd would not start, or none |
| \`servers\`, \`source\` | Its servers, without peers; the source that it follows and hears from, or none |
| \`local\` | Whether it serves its own clock when it has no source |
| \`behind\` | How far the daemon takes the clock to be behind |
| \`steps_above\` | The offset above which the running daemon may still step the clock by itself, or none |
| \`answers\` | With \`measure\`: each source that answered, with \`name\`, \`peer\` and \`behind\` |
| \`start_step\` | With \`measure\`: how far forward a start of chronyd may step the clock, 0, or \`unknown\` |`,
  example: "- clock_status: { measure: true }\n  register: clock",
  fields: {
    measure: flag(
      "Also ask each source for the time, with `chronyd -Q`. A dead one takes 6 seconds.",
    ).default(false),
  },
  effect: "reads",
  async inspect({ measure }, { host, hostName }) {
    const lead = await readLead(host, measure ? 3 : 1);
    const chrony = await readChrony(host);
    const answers = measure && chrony.state !== "unused" ? await askSources(host, chrony.config) : undefined;
    return clockOf(hostName, lead, chrony, answers);
  },
  plan: (_, clock) => ({ result: clock }),
});
