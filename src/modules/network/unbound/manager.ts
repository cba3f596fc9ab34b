import { formatDuration } from "../../../base/text/duration.ts";
import type { Dict } from "../../../base/values/value.ts";
import type { Api } from "../../../changes/object/api.ts";
import { at, listAt, textAt } from "../../../changes/object/json.ts";
import { collectionOf, isTerminating, nameOf, uidOf } from "../../../changes/object/metadata.ts";

export const batch = (kind: string, namespace: string) => collectionOf("batch/v1", kind, namespace);

const isFinished = (job: Dict) =>
  listAt(job, "status", "conditions").some(
    (one) => ["Complete", "Failed"].includes(textAt(one, "type") ?? "") && textAt(one, "status") === "True",
  );

/** The CronJob that writes the records. `now` is in seconds, by the cluster's clock. */
export async function readManager(api: Api, cronJob: Dict, now: number, hungAfter: number) {
  const ageOf = (object: Dict, time?: string) =>
    Math.floor(now - Date.parse(time ?? textAt(object, "metadata", "creationTimestamp") ?? "") / 1000);
  const name = nameOf(cronJob);
  const idle = ageOf(cronJob, textAt(cronJob, "status", "lastScheduleTime"));
  // A hung job either keeps the next from being scheduled, or runs beside it.
  const mayHang = idle >= hungAfter || listAt(cronJob, "status", "active").length > 1;
  const jobs = mayHang ? await api.list(batch("Job", textAt(cronJob, "metadata", "namespace") ?? "")) : [];
  const hung = jobs
    .filter((job) =>
      listAt(job, "metadata", "ownerReferences").some((one) => textAt(one, "uid") === uidOf(cronJob)),
    )
    .filter((job) => !isFinished(job) && !isTerminating(job) && ageOf(job) >= hungAfter)
    .map((job) => ({ name: nameOf(job), uid: uidOf(job), age: formatDuration(ageOf(job)) }));
  const suspended = at(cronJob, "spec", "suspend") === true;
  const unsuccessful = ageOf(cronJob, textAt(cronJob, "status", "lastSuccessfulTime"));
  const remark = () => {
    if (suspended) return `The CronJob ${name} is suspended, so no name is added.`;
    if (hung.length > 0 || unsuccessful < hungAfter) return undefined;
    return `No scheduled job of ${name} has succeeded for ${formatDuration(unsuccessful)}, so new names may be missing.`;
  };
  return { name, suspended, hung, remark: remark(), job: at(cronJob, "spec", "jobTemplate", "spec") };
}
