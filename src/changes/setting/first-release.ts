import { sh, shellCode } from "../../base/shell.ts";
import type { Script } from "../../host/script.ts";
import { library } from "../../host/shell.ts";
import source from "./dependents.sh?raw";

const START = /systemctl +start -- (\S+)$/;

/**
 * The first release recorded the stop of a service without a reload, so it could start on the run's files,
 * and without the units that stopped along with it. Gives the fields that such a stop lacks.
 */
export function missingFromOldStop(change: { subject: string; restore?: Script; reload?: Script }) {
  const { subject, restore, reload } = change;
  const [, quotedUnit] = START.exec(restore?.text ?? "") ?? [];
  if (reload || !subject.startsWith("service ") || !restore || !quotedUnit) return undefined;
  const restart = `systemctl daemon-reload; systemctl restart -- ${quotedUnit}`;
  return {
    starts: true,
    reload: { ...restore, text: restore.text.replace(START, () => restart) },
    stoppedDependents: { text: sh`${library(source)}stopped_dependents ${shellCode(quotedUnit)}`.text },
  };
}
