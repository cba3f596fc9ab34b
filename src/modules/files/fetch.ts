import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { toText } from "../../template/index.ts";
import { type ArgsOf, flag } from "../fields.ts";
import { type Context, defineModule } from "../module.ts";
import { wantedAttributes } from "./common/attributes.ts";
import { contentOf, inspectPath, missingParents, newFolders, pathField, resultPath } from "./common/paths.ts";
import { digest, write } from "./common/write.ts";

const fields = {
  src: pathField("The file on the host."),
  dest: pathField("A folder on this machine: the file goes to DEST/HOST/SRC."),
  flat: flag("dest is the file itself or, ending in /, its folder.").default(false),
  fail_on_missing: flag("Fail if src does not exist.").default(true),
  validate_checksum: flag("Has no effect: what is read is always checked.").default(true),
};

function destination({ src, dest, flat }: ArgsOf<typeof fields>, { scope, hostName }: Context): string {
  const base = /^[/~$]/.test(dest) ? dest : posix.join(toText(scope.get("playbook_dir") ?? "."), dest);
  if (flat) return dest.endsWith("/") ? posix.join(base, posix.basename(src)) : base;
  // Rooted first, so that a path which a host supplied cannot climb out of dest.
  return posix.join(base, posix.join("/", hostName, posix.join("/", src)));
}

export const fetch = defineModule({
  name: "fetch",
  summary: "Copies a file from the host to this machine.",
  notes: "Returns dest and checksum. A rollback removes the copy. Its content is shown in no diff.",
  example: "fetch:\n  src: /etc/queue.conf\n  dest: /var/tmp/evidence",
  fields,
  effect: "changes",
  async inspect(args, context) {
    const { host, controller } = context;
    const dest = destination(args, context);
    const [source, before, wanted] = await Promise.all([
      inspectPath(host, args.src, { content: true, follow: true }),
      inspectPath(controller, dest, { content: true, follow: true }),
      wantedAttributes({}, controller),
    ]);
    return {
      source,
      before,
      wanted,
      dest: resultPath(dest, before),
      folders: await missingParents(controller, before),
    };
  },
  plan({ src, fail_on_missing }, { source, dest, folders, ...target }) {
    if (source.type !== "file" && !fail_on_missing) {
      return { result: { file: src, msg: `${src} is not a file on the host, so nothing was fetched` } };
    }
    if (target.before.type === "directory")
      throw new TaskFailure(`${dest} is a folder; end dest with / to fetch into it`);
    const content = contentOf(source);
    const checksum = digest("sha1", content);
    const written = write(target, content).changes.map((change) => ({ ...change, secret: true }));
    return {
      result: {
        dest,
        file: src,
        checksum,
        remote_checksum: checksum,
        md5sum: digest("md5", content),
        remote_md5sum: null,
      },
      changes: [...newFolders(folders), ...written],
      onController: true,
    };
  },
});
