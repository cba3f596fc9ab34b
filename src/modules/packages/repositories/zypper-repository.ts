import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import { zypper } from "../../../changes/packages/managers/zypper.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type ArgsOf, field, flag, integer, oneOf, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { flagsOf } from "../names.ts";
import { refreshing } from "../transaction.ts";
import { type ListFile, openList, pathsIn } from "./files.ts";
import { type Section, sectionsOf, withSection } from "./sections.ts";

const FOLDER = "/etc/zypp/repos.d";

const fields = {
  name: text("Its alias. `*` with runrefresh is all.").optional(),
  // zypper would move the password to a file of its own, which no diff shows and no undo takes back.
  repo: field(
    "text",
    "Its URL, or that of a .repo file.",
    "a URL with no password; end it in ?credentials=FILE",
    (value) => (typeof value === "string" && !/:\/\/[^/]*:[^/]*@/.test(value) ? value : undefined),
  ).optional(),
  state: oneOf(["present", "absent"], "Whether it is to be there.").default("present"),
  description: text("Its name for people.").optional(),
  enabled: flag("Use it.").default(true),
  autorefresh: flag("Refresh it before each use.").alias("refresh").default(true),
  priority: integer("A lower number wins.").optional(),
  disable_gpg_check: flag("Accept it unsigned.").default(false),
  overwrite_multiple: flag("Replace all that have its alias or its URL.").default(false),
  runrefresh: flag("Refresh it now.").default(false),
  auto_import_keys: flag(
    "When it is new or changed, refresh it and trust its key. A rollback leaves the key.",
  ).default(false),
};

type Args = ArgsOf<typeof fields>;

const urlOf = ({ options }: Section) =>
  (options.get("baseurl") ?? options.get("metalink") ?? "").split("\n")[0]?.replace(/\/+$/, "");
const asDigit = (value: string) => (/^(1|yes|true|on)$/i.test(value) ? "1" : "0");

/** The settings that are compared, with zypper's defaults. */
function settingsOf(section: Section) {
  const { name: alias = "", options } = section;
  return {
    alias,
    url: urlOf(section),
    name: options.get("name") ?? alias,
    priority: options.get("priority") ?? "99",
    enabled: asDigit(options.get("enabled") ?? "1"),
    autorefresh: asDigit(options.get("autorefresh") ?? "0"),
    gpgcheck: asDigit(options.get("gpgcheck") ?? "1"),
  };
}

const repodataOf = (args: Args) => ({
  url: args.repo ?? null,
  alias: args.name ?? null,
  name: args.description ?? null,
  priority: args.priority ?? null,
  enabled: args.enabled ? "1" : "0",
  autorefresh: args.autorefresh ? "1" : "0",
  gpgcheck: args.disable_gpg_check ? "0" : "1",
});

type Wanted = Record<keyof ReturnType<typeof repodataOf>, string | number | null | undefined>;

const agrees = (section: Section, wanted: Wanted) =>
  Object.entries(settingsOf(section)).every(([key, value]) => {
    const given = wanted[key as keyof Wanted];
    return !given || (key === "url" ? `${given}`.replace(/\/+$/, "") : `${given}`) === value;
  });

/** Has zypper write the repository's file, in a folder that does not stay. */
async function asZypperWrites(host: HostReader, args: Args, repo: string): Promise<Section> {
  const flags = [
    ...(args.description ? ["--name", args.description] : []),
    ...(args.priority ? ["--priority", String(args.priority)] : []),
    ...flagsOf({
      "--disable": !args.enabled,
      "--refresh": args.autorefresh,
      "--check": args.state === "present",
    }),
    args.disable_gpg_check ? "--no-gpgcheck" : "--gpgcheck",
  ];
  const add = sh`run_zypper --quiet addrepo ${flags} -- ${repo} ${args.name ?? []}`;
  const written = await host.run(
    sh`${zypper.functions}use_copy bare; ${add} >&2 && cat "$copy"/own/repos.d/*.repo`,
  );
  const [section, ...more] = sectionsOf(outputOf(written, `add the repository ${repo}`)).filter(
    ({ name }) => name,
  );
  if (!section || more.length > 0) throw new TaskFailure(`${repo} must hold exactly one repository`);
  return section;
}

function requireUsable({ repo, name, state, runrefresh }: Args): void {
  const isFile = repo?.endsWith(".repo");
  if ((repo === "*" || name === "*") && !runrefresh) throw new TaskFailure('"*" goes only with runrefresh');
  if (repo === "*" || name === "*") return;
  if (isFile && name) throw new TaskFailure("a .repo file names its repository, so leave name out");
  if (state === "present" && (!repo || !(name || isFile)))
    throw new TaskFailure("zypper_repository needs repo and name");
  if (!repo && !name) throw new TaskFailure("zypper_repository needs repo or name");
}

const refresh = (alias: string | undefined, importsKeys: boolean) =>
  refreshing(
    "zypper",
    sh`run_zypper --quiet ${flagsOf({ "--gpg-auto-import-keys": importsKeys })} refresh --force ${alias ? ["-r", alias] : []}`,
    importsKeys,
  );

/** zypper keeps its cache by alias, so that of the other URL must go, also once a rollback has put the file back. */
const dropCache = (alias: string): Planned => ({
  kind: "command",
  subject: `zypper clean ${alias}`,
  script: sh`zypper --non-interactive --quiet clean --metadata --raw-metadata -- ${alias}`,
  undo: "reload",
});

interface Listed {
  file: ListFile;
  sections: Section[];
}

/** Takes the old sections out, and puts the new one in the file of its alias. */
function replacing(files: Listed[], old: Section[], own?: { path: string; text: string }): Planned[] {
  return files.flatMap(({ file, sections }) => {
    const going = sections.filter((one) => old.includes(one));
    const text = file.path === own?.path ? own.text : undefined;
    return going.length > 0 || text ? file.becomes(withSection(sections, going, text)) : [];
  });
}

export const zypperRepository = defineModule({
  name: "zypper_repository",
  aliases: ["community.general.zypper_repository"],
  summary: "Adds, changes or removes a repository of zypper's.",
  notes: `The plan is a diff of the file in ${FOLDER}. Returns \`repodata\` and \`state\`.`,
  example: "zypper_repository:\n  name: csm-sle\n  repo: https://packages.local/repository/csm-sle-15sp6",
  fields,
  effect: "changes",
  async inspect(args, { host }) {
    requireUsable(args);
    const { repo, state, runrefresh } = args;
    if (repo === "*" || args.name === "*")
      return { result: { changed: false, runrefresh }, changes: [refresh(undefined, args.auto_import_keys)] };
    const fromFile = repo?.endsWith(".repo") ? await asZypperWrites(host, args, repo) : undefined;
    const repodata = fromFile ? { ...settingsOf(fromFile), priority: args.priority } : repodataOf(args);
    const alias = repodata.alias ?? undefined;
    const importsKeys = args.auto_import_keys || fromFile?.options.has("gpgkey") === true;

    const ownPath = `${FOLDER}/${alias?.replaceAll("/", "_")}.repo`;
    const paths = new Set([ownPath, ...(await pathsIn(host, FOLDER, /\.repo$/))]);
    const opened = await Promise.all([...paths].map((path) => openList(host, path, { mode: () => 0o644 })));
    const files = opened.map((file) => ({ file, sections: sectionsOf(file.text) }));
    const matching = (url: unknown) =>
      files
        .flatMap(({ sections }) => sections)
        .filter((one) => one.name && (one.name === alias || (url && urlOf(one) === url)));
    const isRight = (found: Section[], wanted: Wanted) =>
      found.length === 1 && found.every((one) => agrees(one, wanted));
    const result = (changed: boolean) => ({ changed, repodata, state });
    const unchanged = { result: result(false), changes: runrefresh ? [refresh(alias, importsKeys)] : [] };

    let old = matching(repodata.url?.replace(/\/+$/, ""));
    if (state === "present" && isRight(old, repodata)) return unchanged;
    // zypper may spell the URL in another way, as it does a plain path.
    const section =
      state === "present" && repo ? (fromFile ?? (await asZypperWrites(host, args, repo))) : undefined;
    if (section) old = matching(urlOf(section));
    if (old.length > 1 && !args.overwrite_multiple)
      throw new TaskFailure(
        `the repositories ${old.map(({ name }) => name).join(" and ")} match: give overwrite_multiple to replace them`,
      );
    if (!section) return { result: result(old.length > 0), changes: replacing(files, old) };
    if (isRight(old, { ...repodata, url: urlOf(section) })) return unchanged;

    const moves = old.some((one) => one.name === alias && urlOf(one) !== urlOf(section));
    const changes = [
      ...replacing(files, old, { path: ownPath, text: section.text }),
      ...(alias && moves ? [dropCache(alias)] : []),
      ...(runrefresh || importsKeys ? [refresh(alias, importsKeys)] : []),
    ];
    return { result: result(true), changes };
  },
  plan: (_, plan) => plan,
});
