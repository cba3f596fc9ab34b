import { text } from "../fields.ts";
import { defineModule } from "../module.ts";

export const notChecked = defineModule({
  name: "not_checked",
  summary: "Records that something could not be looked at, without stopping the play.",
  notes:
    "The host stays in the run, and a fix goes ahead. The run then ends with this message and exits 1, " +
    "and `diagnose` does not rule the incident out.",
  example: "not_checked: The queue of {{ item }} could not be read.\nloop: '{{ unreadable }}'",
  fields: { msg: text("What was not seen and why, as one sentence.") },
  freeForm: "msg",
  effect: "none",
  inspect: async () => undefined,
  plan: ({ msg }) => ({ result: { msg }, unchecked: msg.trim() }),
});
