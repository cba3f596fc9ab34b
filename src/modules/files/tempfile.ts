import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { octal } from "../../host/path-state.ts";
import { oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { describe, wantedAttributes } from "./common/attributes.ts";
import { inspectPath, pathField, requireParent } from "./common/paths.ts";

export const tempfile = defineModule({
  name: "tempfile",
  summary: "Makes an empty file or folder with a new name, for its owner only.",
  notes: "Returns its `path`. Every run makes another; a rollback removes it.",
  example: "tempfile:\n  state: directory\nregister: scratch",
  fields: {
    state: oneOf(["file", "directory"], "What to make.").default("file"),
    path: pathField("The folder to make it in.").default("/tmp"),
    prefix: text("The start of its name.").default("ansible."),
    suffix: text("The end of its name.").default(""),
  },
  effect: "changes",
  inspect: ({ path, prefix, suffix }, { host }) =>
    Promise.all([
      inspectPath(host, posix.join(path, prefix + randomBytes(6).toString("hex") + suffix)),
      wantedAttributes({}, host),
    ]),
  plan({ state }, [before, wanted]) {
    requireParent(before);
    const mode = state === "file" ? 0o600 : 0o700;
    const after = state === "file" ? { type: state, mode, content: Buffer.alloc(0) } : { type: state, mode };
    return {
      result: {
        path: before.path,
        ...describe(before, state, wanted),
        mode: octal(mode),
        size: after.content?.length,
      },
      changes: [{ kind: "path", before, after }],
    };
  },
});
