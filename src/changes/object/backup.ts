import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Dict } from "../../base/values/value.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { readRunFile, writeRunFile } from "../run-files.ts";
import { objectIn } from "./api.ts";
import { without, writeJson } from "./json.ts";
import { dict } from "./metadata.ts";

/** An object before and after a change. It stays on the host, so that no journal or keeper has a Secret. */
export interface Backup {
  before?: Dict;
  after?: Dict;
}

/** `made` is the same once more, with the server's real answer in place of its dry run. */
type Version = "planned" | "made" | "conflict";

export const backupName = ({ id }: ReceiptId, version: Version) => `${id}.${version}.json`;

/** False if the host has no room for it. */
export function saveBackup(
  user: HostUser,
  receipt: ReceiptId,
  version: Version,
  backup: Backup,
): Promise<boolean> {
  const [before, after] = [backup.before, backup.after].map(
    (one) => one && without(without(one, ["status"]), ["metadata", "managedFields"]),
  );
  return writeRunFile(user, receipt.run, backupName(receipt, version), writeJson(dict({ before, after })));
}

export async function loadBackup(user: HostUser, receipt: ReceiptId): Promise<Backup> {
  for (const version of ["made", "planned"] as const) {
    const text = await readRunFile(user, receipt.run, backupName(receipt, version), LIMITS.editedFileBytes);
    const found = objectIn(text ?? "");
    const [before, after] = ["before", "after"]
      .map((key) => found?.get(key))
      .map((one) => (one instanceof Map ? one : undefined));
    if (found) return { before, after };
  }
  throw new TaskFailure("its backup on the host is gone");
}
