import { formatDuration } from "../../base/text/duration.ts";
import { Unreadable } from "../../base/values/value.ts";
import { toText } from "../../template/index.ts";
import { duration, field, flag, notBoth, text } from "../fields.ts";
import { defineModule } from "../module.ts";

const minuteCount = field("duration", "How many minutes to wait.", "a number, with no unit", (value) =>
  /^\d+(\.\d+)?$/.test(toText(value).trim()) ? Number(toText(value)) : undefined,
);

export const pause = defineModule({
  name: "pause",
  summary: "Waits for a time, or for the operator to answer.",
  notes:
    "Returns the answer as user_input. It pauses once for all hosts. With no terminal it asks nothing and " +
    "goes on. A dry run neither waits nor asks.",
  example: "pause:\n  seconds: 10",
  fields: {
    seconds: duration("How long to wait.").optional(),
    minutes: minuteCount.optional(),
    prompt: text("What to ask, or what the wait is for.").optional(),
    echo: flag("Show the answer as it is typed.").default(true),
  },
  effect: "none",
  once: true,
  check: notBoth("seconds", "minutes"),
  async inspect({ minutes, seconds = minutes && minutes * 60, prompt, echo }, context) {
    if (seconds === undefined) {
      if (context.dryRun) return new Unreadable("unknown", "the answer to a pause");
      return context.ask(prompt ?? "Press Enter to go on", echo);
    }
    if (!context.dryRun) await context.wait(seconds, prompt ?? `pausing for ${formatDuration(seconds)}`);
    return "";
  },
  plan: ({ echo }, answer) => ({
    result: { user_input: answer ?? "", echo, rc: 0, stderr: "" },
    display:
      answer === undefined ? { text: "There is no terminal to ask at, so the run goes on." } : undefined,
    secret: !echo,
  }),
});
