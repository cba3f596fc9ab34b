import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Planned } from "../../../changes/change.ts";
import { field } from "../../fields.ts";
import { openPlainly, planLines } from "../../files/common/edit.ts";
import { absent, removal } from "../../files/common/paths.ts";
import { defineModule } from "../../module.ts";

const ZONES = "/usr/share/zoneinfo";

export const timezone = defineModule({
  name: "timezone",
  summary: "Sets the host's time zone.",
  notes:
    "It points /etc/localtime at the zone, and names it in /etc/timezone if the host has that file. " +
    "A program that is running, such as cron, may keep the old zone until it is restarted.",
  example: "timezone:\n  name: Europe/Oslo",
  fields: {
    name: field("text", "The zone.", "a time zone, as in Europe/Oslo", (value) =>
      typeof value === "string" && /^[\w+-]+(\/[\w+-]+)*$/.test(value) ? value : undefined,
    ),
  },
  effect: "changes",
  async inspect({ name }, { host }) {
    const [zone, link, file] = await Promise.all([
      host.path(`${ZONES}/${name}`, { follow: true, content: true }),
      host.path("/etc/localtime"),
      openPlainly(host, "/etc/timezone"),
    ]);
    if (zone.content?.toString("latin1", 0, 4) !== "TZif")
      throw new TaskFailure(`the host has no time zone ${name} in ${ZONES}`);
    return { link, file };
  },
  plan({ name }, { link, file }) {
    const target = `${ZONES}/${name}`;
    const changes: Planned[] = link.type === "file" ? [removal(link)] : [];
    if (link.target !== target && link.target !== `..${target}`)
      changes.push({
        kind: "path",
        before: link.type === "file" ? absent(link.path) : link,
        after: { type: "link", target },
      });
    const named = file.before.type === "absent" ? [] : (planLines(file, () => [name]).changes ?? []);
    return { result: {}, changes: [...changes, ...named] };
  },
});
