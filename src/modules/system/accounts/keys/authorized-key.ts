import { posix } from "node:path";
import { TaskFailure } from "../../../../base/errors/task-failure.ts";
import type { PlannedPath } from "../../../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../../../host/reader.ts";
import { flag, oneOf, text } from "../../../fields.ts";
import { describe, differs, wantedAttributes } from "../../../files/common/attributes.ts";
import {
  absent,
  contentOf,
  expandPath,
  missingParents,
  newFolders,
  pathField,
  removal,
  requireParent,
} from "../../../files/common/paths.ts";
import { editLines, fromBytes, linesOf, toBytes, withoutLineEnd } from "../../../files/common/text.ts";
import { defineModule } from "../../../module.ts";
import { lookUp, requireUser } from "../database.ts";
import { resolveSafely } from "../home.ts";
import { parseKey, parseKeys, splitOptions, withKeys, withoutKeys } from "./key-lines.ts";

async function keyText(host: HostReader, key: string): Promise<string> {
  if (/^https?:/.test(key))
    throw new TaskFailure("authorized_key does not download keys: fetch them with uri, and give its content");
  if (!key.startsWith("file://")) return key;
  return contentOf(
    await host.path(key.replace(/^file:\/\/[^/]*/, ""), { content: true, follow: true }),
  ).toString();
}

/** The keys, and any other lines, that only one of the two texts has. */
function changedEntries(before: string, after: string): string[] {
  const [old, now] = [before, after].map((text) => new Set(linesOf(text).map(withoutLineEnd)));
  const changed = [...(old ?? []), ...(now ?? [])].filter((line) => !(old?.has(line) && now?.has(line)));
  return [...new Set(changed.map((line) => parseKey(line)?.data ?? line))];
}

async function absolute(host: HostReader, path: string): Promise<string> {
  const expanded = await expandPath(host, path);
  return posix.isAbsolute(expanded) ? expanded : (await host.path(expanded)).path;
}

export const authorizedKey = defineModule({
  name: "authorized_key",
  summary: "Adds or removes keys in a user's authorized_keys.",
  notes:
    "A rollback takes back these keys, and keeps those that others have added since. A link of the user's " +
    "is followed only to what is the user's too. Returns keyfile and the task's arguments.",
  example: "authorized_key:\n  user: root\n  key: \"{{ lookup('file', 'ann.pub') }}\"",
  fields: {
    user: text("The user."),
    key: text("The public keys, one a line, or file:// and a path on the host."),
    state: oneOf(["present", "absent"], "Whether they should be there.").default("present"),
    key_options: text("Options for each key, in place of its own.").optional(),
    comment: text("A comment for each key, in place of its own.").optional(),
    exclusive: flag("Remove every other line.").default(false),
    path: pathField("The file; by default .ssh/authorized_keys in the user's home.").optional(),
    manage_dir: flag("Make the file's folder, and give it to the user with mode 0700.").default(true),
    follow: flag("Edit the file that a link points at, and do not replace the link.").default(false),
    validate_certs: flag("Has no effect: keys are not downloaded.").default(true),
  },
  effect: "changes",
  async inspect({ user, key, path, follow }, { host }) {
    const [account, keys] = await Promise.all([requireUser(host, user), keyText(host, key)]);
    const keyfile = path ? await absolute(host, path) : posix.join(account.home, ".ssh/authorized_keys");
    const [inFolder, real] = await Promise.all([
      resolveSafely(host, posix.dirname(keyfile)),
      resolveSafely(host, keyfile),
    ]);
    const [folder, named, file, wanted, [group] = []] = await Promise.all([
      host.path(inFolder),
      host.path(posix.join(inFolder, posix.basename(keyfile))),
      host.path(real, { content: true }),
      wantedAttributes({}, host),
      lookUp(host, "group", `${account.gid}`),
    ]);
    const link = named.type === "link" && !follow ? named : undefined;
    return {
      account,
      keys,
      keyfile,
      folder,
      file,
      link,
      wanted,
      group,
      above: await missingParents(host, link ?? file),
    };
  },
  plan(args, { account: { uid, gid }, keyfile, folder, file, link, above, wanted, group, ...facts }) {
    const { key_options, comment, state, exclusive } = args;
    if (/[\r\n]/.test(`${key_options}${comment}`))
      throw new TaskFailure("key_options and comment must each be one line");
    const keys = parseKeys(facts.keys).map((key) => ({
      ...key,
      ...(key_options !== undefined && { options: splitOptions(key_options) }),
      ...(comment !== undefined && { comment }),
    }));
    const old = file.type === "absent" ? "" : fromBytes(contentOf(file));
    const edited = editLines(old, (lines) =>
      state === "present" ? withKeys(lines, keys, exclusive) : withoutKeys(lines, keys),
    );
    const result = {
      ...args,
      path: args.path ?? null,
      key_options: key_options ?? null,
      comment: comment ?? null,
      keyfile,
    };
    // Ansible describes the file only if the task names it.
    const described = (info: PathInfo) =>
      args.path && info.type === "file" ? describe(info, "file", wanted) : {};
    if (edited === old) return { result: { ...result, ...described(file) } };
    const content = toBytes(edited);
    const written: PathInfo = {
      path: keyfile,
      type: "file",
      mode: 0o600,
      uid,
      gid,
      owner: args.user,
      group,
      size: content.length,
    };

    const ofFolder = { type: "directory", mode: 0o700, uid, gid } as const;
    let folders = newFolders(above);
    if (args.manage_dir) {
      requireParent(folder);
      if (folder.type !== "absent" && folder.type !== "directory")
        throw new TaskFailure(`${folder.path} is not a folder`);
      folders = differs(folder, ofFolder) ? [{ kind: "path", before: folder, after: ofFolder }] : [];
    }
    const write: PlannedPath = {
      kind: "path",
      before: link ? absent(link.path) : file,
      after: { type: "file", content, mode: 0o600, uid, gid },
      entries: { by: "word", names: changedEntries(link ? "" : old, edited) },
    };
    return {
      result: { ...result, ...described(written) },
      changes: [...folders, ...(link ? [removal(link)] : []), write],
    };
  },
});
