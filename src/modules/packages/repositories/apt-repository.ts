import { field, flag, oneOf, text } from "../../fields.ts";
import { insertAt } from "../../files/common/line-search.ts";
import { fileMode } from "../../files/common/mode.ts";
import { lineEndOf, linesOf } from "../../files/common/text.ts";
import { defineModule } from "../../module.ts";
import { aptRefresh, retryFields } from "../apt-lists.ts";
import { refreshing } from "../transaction.ts";
import { openList, pathsIn } from "./files.ts";

const MAIN = "/etc/apt/sources.list";
const FOLDER = `${MAIN}.d`;

/** A line's source, also if the line is commented out, without a comment at its end. */
const sourceOf = (line: string) =>
  line.trim().replace(/^#/, "").replace(/#.*/s, "").trim().split(/\s+/).join(" ");
const isDisabled = (line: string) => line.trimStart().startsWith("#");

/** The name that Ansible gives the file: the URL's words, without its scheme and login. */
function fileNameFor(source: string): string {
  const [, url = ""] = source
    .replace(/\[[^\]]+\]/g, "")
    .replace(/\w+:\/\//g, "")
    .split(/\s+/);
  return (url.replace(/^[^@]*@/, "").match(/[a-z0-9]+/gi) ?? []).join("_");
}

export const aptRepository = defineModule({
  name: "apt_repository",
  summary: "Adds or removes a line of apt's sources.",
  notes:
    "A line that is commented out is put back in use. Files in the deb822 format are not read. " +
    "Returns `repo`, `state`, and the files in `sources_added` and `sources_removed`.",
  example: "apt_repository:\n  repo: deb https://packages.local/debian bookworm main",
  fields: {
    repo: field(
      "text",
      "The line.",
      "one line such as: deb URL SUITE COMPONENT; write a ppa: out in that way",
      (value) =>
        typeof value === "string" && /^deb(-src)?[ \t]+[^\s#]+[ \t]+[^\s#].*$/.test(value.trim())
          ? value
          : undefined,
    ),
    state: oneOf(["present", "absent"], "Whether it is to be there.").default("present"),
    filename: text("The file for a new line, without .list. The default is made from the URL.").optional(),
    mode: fileMode("A new file's permissions. The default is 0644.").optional(),
    update_cache: flag("Refresh the lists after a change.").alias("update-cache").default(true),
    ...retryFields,
    validate_certs: flag("It has no effect, as it is only for a ppa.").default(true),
    codename: text("It has no effect, as it is only for a ppa.").optional(),
  },
  effect: "changes",
  async inspect({ repo, filename = fileNameFor(sourceOf(repo)), mode = () => 0o644 }, { host }) {
    const own = `${filename.includes("/") ? "" : `${FOLDER}/`}${filename}.list`;
    const paths = new Set([own, MAIN, ...(await pathsIn(host, FOLDER, /\.list$/))]);
    return Promise.all([...paths].map((path) => openList(host, path, { mode })));
  },
  plan(args, files) {
    const { repo, state } = args;
    const source = sourceOf(repo);
    const isIt = (line: string) => sourceOf(line) === source;
    const all = files.flatMap(({ text }) => linesOf(text)).filter(isIt);
    const isInUse = all.some((line) => !isDisabled(line));
    const edited = files.map(({ text }, at) => {
      const lines = linesOf(text);
      if (state === "absent") return lines.filter((line) => !isIt(line) || isDisabled(line)).join("");
      if (isInUse) return text;
      if (all.length > 0)
        return lines.map((line) => (isIt(line) ? line.replace(/^\s*#\s*/, "") : line)).join("");
      return at === 0 ? insertAt(lines, lines.length, source + lineEndOf(text), lineEndOf(text)) : text;
    });
    const changes = files.flatMap((file, at) =>
      edited[at] === file.text ? [] : file.becomes(edited[at] ?? ""),
    );
    const paths = (test: (before: string, after?: string) => boolean) =>
      files.filter(({ text }, at) => test(text, edited[at])).map(({ path }) => path);
    return {
      result: {
        repo,
        state,
        sources_added: paths((old, now) => !old && !!now),
        sources_removed: paths((old, now) => !!old && !now),
      },
      changes:
        changes.length > 0 && args.update_cache ? [...changes, refreshing("apt", aptRefresh(args))] : changes,
    };
  },
});
