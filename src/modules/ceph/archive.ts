import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { textList } from "../fields.ts";
import { pathField } from "../files/common/paths.ts";
import { defineModule } from "../module.ts";
import { ceph, timeoutField, whyFailed } from "./client.ts";
import { crashTable, listNewCrashes, parseCrashes } from "./crashes.ts";

export const cephArchive = defineModule({
  name: "ceph_archive",
  summary: "Saves Ceph's reports of the crashes that are named, and then archives them.",
  notes: `Each is shown, and is archived only once its whole report is on the host's disk, as \`ID.json\`. A crash that \
is not named stays new, and one that is not new is passed over. It needs a manager, and an administrator's key. Ceph \
cannot make a crash new again, so there is no undo; \`ceph crash info ID\` still gives the report.`,
  example: `- ceph_archive: { ids: "{{ ceph.crashes | map(attribute='id') | list }}" }`,
  fields: {
    ids: textList("The crashes."),
    folder: pathField("Where the reports go.").default("/var/log/ceph/crash-reports"),
    timeout: timeoutField,
  },
  effect: "changes",
  irreversible: true,
  async inspect({ timeout }, { host }) {
    const output = await host.run(listNewCrashes(timeout));
    if (output.code !== 0) throw new TaskFailure(`cannot list Ceph's crashes: ${whyFailed(output, timeout)}`);
    return parseCrashes(output);
  },
  plan({ ids, folder, timeout }, crashes) {
    const changes = crashes
      .filter(({ id }) => ids.includes(id))
      .map((crash) => {
        // The ID is the word of whoever posted the report.
        const file = `${folder}/${crash.id.replace(/[^\w:.-]/g, "_")}.json`;
        return {
          kind: "command" as const,
          subject: `archive a crash of ${crash.daemon} (${crash.cause}), saved as ${file}`,
          evidence: { table: crashTable([crash]) },
          script: sh`mkdir -p -- ${folder} && report=$(${ceph(timeout, "crash", "info", crash.id)}) &&
printf '%s\\n' "$report" >${file} && sync -- ${file} ${folder} && ${ceph(timeout, "crash", "archive", crash.id)}`,
          repeatable: true,
        };
      });
    return { result: {}, changes };
  },
});
