import { sh } from "../../base/shell.ts";
import { outputOf } from "../../host/replies/output.ts";
import { text } from "../fields.ts";
import { defineModule } from "../module.ts";

export const ping = defineModule({
  name: "ping",
  summary: "Checks that the host answers and can run a command.",
  example: "ping:",
  fields: { data: text("What to return as `ping`.").default("pong") },
  effect: "reads",
  inspect: async ({ data }, { host }) => outputOf(await host.run(sh`printf %s ${data}`), "run a command"),
  plan: (_, answer) => ({ result: { ping: answer } }),
});
