import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Package } from "../../changes/packages/change.ts";
import { dpkgOptions, fullName, apt as manager } from "../../changes/packages/managers/apt.ts";
import type { Step } from "../../changes/packages/managers/manager.ts";
import { markedPackages } from "../../changes/packages/managers/manager.ts";
import { differenceOf } from "../../changes/packages/state.ts";
import type { HostReader } from "../../host/reader.ts";
import { toText } from "../../template/index.ts";
import { type ArgsOf, field, flag, integer, oneOf, text } from "../fields.ts";
import { inspectPath } from "../files/common/paths.ts";
import { defineModule } from "../module.ts";
import { aptRefresh, listsTime, planCleaning, retryFields } from "./apt-lists.ts";
import {
  hasVersion,
  parseSpec,
  SPEC,
  type Spec,
  toInstall,
  toRemove,
  withName,
  withProviders,
} from "./apt-names.ts";
import { flagsOf, packageList, UNDO_NOTES } from "./names.ts";
import { concludeRequest, planRequest, type Request, resolve } from "./transaction.ts";

const UPGRADES = ["no", "yes", "safe", "full", "dist"] as const;

const fields = {
  name: packageList(
    "Packages or patterns, each perhaps with `=VERSION` or `>=VERSION`. `*` with `state: latest` is all.",
    "a list of packages, each as NAME, NAME=VERSION or NAME>=VERSION",
    SPEC,
  )
    .alias("package", "pkg")
    .optional(),
  state: oneOf(
    ["present", "latest", "absent", "fixed"],
    "How to leave them. fixed also mends broken dependencies.",
  ).default("present"),
  deb: field(
    "text",
    "A .deb file on the host, to install.",
    "a path on the host; fetch a URL with get_url first",
    (value) => (typeof value === "string" && !value.includes("://") ? value : undefined),
  ).optional(),
  upgrade: field(
    "text",
    "Upgrade all packages. full and dist may also remove some.",
    `one of ${UPGRADES.join(", ")}`,
    (value) =>
      UPGRADES.find((one) => one === (typeof value === "boolean" ? (value ? "yes" : "no") : toText(value))),
    UPGRADES,
  ).default("no"),
  update_cache: flag("Refresh the lists first.").alias("update-cache").default(false),
  cache_valid_time: integer("Refresh them if they are older than this many seconds.").default(0),
  ...retryFields,
  purge: flag("Also delete the configuration of what is removed. A rollback cannot bring it back.").default(
    false,
  ),
  autoremove: flag("Also remove the dependencies that nothing needs.").default(false),
  fail_on_autoremove: flag("Fail rather than remove a package.").default(false),
  only_upgrade: flag("Install none that is not there.").default(false),
  install_recommends: flag("Also install recommended packages. The default is the host's.")
    .alias("install-recommends")
    .optional(),
  default_release: text("The release to prefer.").alias("default-release").optional(),
  allow_downgrade: flag("Allow an older version.")
    .alias("allow-downgrade", "allow_downgrades", "allow-downgrades")
    .default(false),
  allow_change_held_packages: flag("Allow a change to a package on hold.").default(false),
  allow_unauthenticated: flag("Accept packages that are not signed.")
    .alias("allow-unauthenticated")
    .default(false),
  force: flag("Allow all three.").default(false),
  dpkg_options: text("Options for dpkg, with commas between them.").default("force-confdef,force-confold"),
  lock_timeout: integer("Seconds to wait for another program's lock.").default(60),
  force_apt_get: flag("It has no effect, as aptitude is never used.").default(false),
  autoclean: flag("Without packages: delete the downloads that no repository has. It has no undo.").default(
    false,
  ),
  clean: flag("Without packages: delete all downloads. It has no undo.").default(false),
};

type Args = ArgsOf<typeof fields>;

const namesPackages = ({ name = [], deb, upgrade }: Args) =>
  name.length > 0 || Boolean(deb) || upgrade !== "no";

function optionsOf(args: Args): string[] {
  const recommends = args.install_recommends ?? (args.deb ? false : undefined);
  return [
    ...dpkgOptions(args.dpkg_options.split(",").filter(Boolean)),
    ...(args.default_release ? ["-t", args.default_release] : []),
    ...(recommends === undefined ? [] : ["-o", `APT::Install-Recommends=${recommends}`]),
    ...flagsOf({
      "--auto-remove": args.autoremove,
      "--no-remove": args.fail_on_autoremove && args.state !== "absent",
      "--only-upgrade": args.only_upgrade,
      "--allow-downgrades": args.allow_downgrade || args.force,
      "--allow-change-held-packages": args.allow_change_held_packages || args.force,
    }),
  ];
}

async function debFiles(host: HostReader, { deb = "", state }: Args): Promise<string[]> {
  if (state !== "present") throw new TaskFailure("deb goes only with state: present");
  const files = await Promise.all(deb.split(",").map((path) => inspectPath(host, path)));
  const unusable = files.find(({ type, path }) => type === "absent" || !path.endsWith(".deb"));
  if (unusable)
    throw new TaskFailure(
      `${unusable.path} ${unusable.type === "absent" ? "does not exist" : "must end in .deb"}`,
    );
  return files.map(({ path }) => path);
}

/** apt-get's command, or nothing if the installed packages show that there is nothing to do. */
async function verbFor(
  host: HostReader,
  args: Args,
  specs: Spec[],
  installed: Package[],
): Promise<string[] | undefined> {
  const { state, upgrade, name = [] } = args;
  const purge = flagsOf({ "--purge": args.purge });
  if (state === "latest" && name.includes("*") && name.length > 1)
    throw new TaskFailure('"*" upgrades all packages, and goes with no other name');
  if (upgrade === "dist" || upgrade === "full") return ["dist-upgrade"];
  if (upgrade !== "no" || (state === "latest" && name.includes("*"))) return ["upgrade", "--with-new-pkgs"];
  if (args.deb) return ["install", ...(await debFiles(host, args))];
  if (specs.length === 0) return args.autoremove ? ["autoremove", ...purge] : undefined;
  const words =
    state === "absent"
      ? toRemove(specs, installed, args.purge)
      : toInstall(specs, installed, { latest: state === "latest", onlyUpgrade: args.only_upgrade });
  if (words.length === 0) return undefined;
  return state === "absent"
    ? ["remove", ...purge, ...words]
    : ["install", ...flagsOf({ "--fix-broken": state === "fixed" }), ...words];
}

/** apt-get knows no `>=`, so what it would install is held against it. */
function requireVersions(specs: Spec[], installed: Package[], steps: Step[]): void {
  const { after } = differenceOf(installed, steps);
  for (const spec of specs.filter(({ atLeast }) => atLeast)) {
    const [best] = [...withName(after, spec), ...withName(installed, spec)];
    if (best && !hasVersion(best, spec))
      throw new TaskFailure(
        `the newest ${spec.name} to be had is ${best.version}, and ${spec.atLeast} is needed`,
      );
  }
}

export const apt = defineModule({
  name: "apt",
  summary: "Installs, upgrades or removes packages with apt-get.",
  notes: `${UNDO_NOTES} Returns \`stdout\`, \`stderr\`, \`cache_updated\` and \`cache_update_time\`.`,
  example: "apt:\n  name: haproxy\n  cache_valid_time: 3600",
  fields,
  effect: "changes",
  check(given) {
    const subjects = ["name", "deb", "upgrade", "clean"].filter((name) => given.has(name));
    if (subjects.length > 1) return `give ${subjects[0]} or ${subjects[1]}, not both`;
    return given.size === 0 ? "give name, deb, upgrade, update_cache or autoremove" : undefined;
  },
  async inspect(args, context) {
    const { host } = context;
    const refreshes = args.update_cache || args.cache_valid_time > 0;
    const isAlone = !namesPackages(args);
    if (args.clean || (isAlone && !refreshes && args.autoclean))
      return planCleaning(host, args.clean ? "clean" : "autoclean");

    const [installed, lists] = await Promise.all([markedPackages(host, manager), listsTime(host)]);
    const present = args.state !== "absent";
    const written = (args.name ?? []).filter((name) => name !== "*").map(parseSpec);
    const specs = present ? await withProviders(host, written, installed) : written;
    // As in Ansible, a task that refreshes and names no package does nothing else.
    const verb = isAlone && refreshes ? undefined : await verbFor(host, args, specs, installed);
    const options = flagsOf({ "--allow-unauthenticated": args.allow_unauthenticated || args.force });
    const isStale = refreshes && (args.cache_valid_time === 0 || lists.age > args.cache_valid_time);
    const request: Request = {
      manager: "apt",
      installed,
      areMarked: true,
      wants: { names: specs.map(({ name }) => name), present },
      transaction: verb && {
        options: [...options, ...optionsOf(args)],
        verbs: [verb],
        lockTimeout: args.lock_timeout,
      },
      refresh: isStale ? aptRefresh(args) : undefined,
      options,
    };
    const resolution = await resolve(request, context);
    const result = {
      cache_updated: isStale,
      cache_update_time: lists.time,
      ...(isAlone && isStale && { changed: true }),
    };
    if (!resolution.steps) return { result: { ...result, ...resolution.failure } };

    // apt-get installs a file again whose version is there already.
    const steps =
      args.deb && resolution.steps.every(({ action }) => action === "reinstall") ? [] : resolution.steps;
    if (present) requireVersions(specs, installed, steps);
    const automatic = present
      ? specs.flatMap((spec) => withName(installed, spec)).filter(({ auto, state }) => auto && !state)
      : [];
    const marks = automatic.map(({ name }): Step => ({ name, action: "mark as manual" }));
    const mark = automatic.length > 0 ? sh`apt-mark manual ${automatic.map(fullName)}` : undefined;
    return planRequest(request, { ...resolution, steps: [...steps, ...marks] }, context, () => result, mark);
  },
  plan: (_, plan) => plan,
  conclude: (args, outputs) => concludeRequest(outputs, namesPackages(args)),
});
