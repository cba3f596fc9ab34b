import { Draft } from "./draft.ts";

export interface Stored {
  kind: "ConfigMap" | "Secret";
  name: string;
}

/** What the tasks so far will have made of a tenant's namespace. */
export class ClusterDraft extends Draft {
  /** Those that no pod reads. */
  stored: Stored[] = [
    { kind: "ConfigMap", name: "old" },
    { kind: "Secret", name: "old" },
  ];
  /** Of the workload `web`. Undefined once that is deleted. */
  replicas: number | undefined = 1;
  /** A handler will restart the workload, so that must stay. */
  hasHandler = false;
  /** Its pods may have started with different configurations, so it would matter which of them is ended. */
  isMixed = false;
  /** Its configuration may have changed since a pod started. */
  isEdited = false;
}
