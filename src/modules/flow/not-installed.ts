import { text } from "../fields.ts";
import { defineModule } from "../module.ts";

export const notInstalled = defineModule({
  name: "not_installed",
  summary: "Says, in `detect`, that the host lacks what the playbook is for.",
  notes:
    "It shows its message as `debug` does, and the play goes on. `diagnose` shows the message only under `-v`, " +
    "and does not list a playbook of which every host says this.",
  example: "not_installed: There is no /etc/ceph.\nwhen: not ceph.stat.exists",
  fields: { msg: text("What was looked for, as one sentence.") },
  freeForm: "msg",
  effect: "none",
  inspect: async () => undefined,
  plan: ({ msg }) => ({ result: { msg }, display: { text: msg.trim() } }),
});
