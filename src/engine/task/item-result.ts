import type { Output } from "../../host/reader.ts";
import type { HostError } from "../host-error.ts";
import type { CallResult } from "./module-call.ts";
import { dictOf } from "./results.ts";

/** What came of a task for one item of its loop, or for none. */
export interface ItemResult extends CallResult {
  readonly error?: HostError;
  /** `ignore_errors` or `ignore_unreachable` lets the host go on after the error. */
  readonly ignored?: boolean;
  /** The host of `delegate_to`, which may be the task's own. */
  readonly delegate?: string;
  /** The topics to notify if the task changed something. */
  readonly notify?: readonly string[];
}

export function failedWith(error: HostError, output?: Output): ItemResult {
  const flag = error.kind === "unreachable" ? "unreachable" : "failed";
  return { result: dictOf({ changed: false, [flag]: true, msg: error.message }), error, output };
}
