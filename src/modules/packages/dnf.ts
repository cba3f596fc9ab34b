import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Package } from "../../changes/packages/change.ts";
import { dnf as manager, nevra } from "../../changes/packages/managers/dnf.ts";
import type { Step } from "../../changes/packages/managers/manager.ts";
import { rowsOf } from "../../changes/packages/managers/manager.ts";
import { type Difference, hasBuild, named } from "../../changes/packages/state.ts";
import type { HostReader } from "../../host/reader.ts";
import { listingOf } from "../../host/replies/output.ts";
import { type ArgsOf, flag, integer, notBoth, oneOf, text, textList } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { flagsOf, isPattern, isRpmFile, packageList, UNDO_NOTES } from "./names.ts";
import { concludeRequest, planRequest, type Request, resolve } from "./transaction.ts";

const fields = {
  name: packageList(
    "Packages, each perhaps with a version such as `-1.2` or ` >= 1.2`, or RPM files or URLs. `*` with `state: latest` is all.",
    "a list of packages; a group or module (@NAME) is not supported, so use command with an undo",
    /^[^-@]/,
  )
    .alias("pkg")
    .optional(),
  state: oneOf(
    ["present", "installed", "latest", "absent", "removed"],
    "How to leave them. The default is present.",
  ).optional(),
  update_cache: flag("Refresh the repositories first.").alias("expire-cache").default(false),
  update_only: flag("Upgrade those that are installed, and install no others.").default(false),
  autoremove: flag("Also remove the dependencies that nothing needs.").default(false),
  allow_downgrade: flag("Install the version that is named though a newer one is there.").default(false),
  allowerasing: flag("Remove packages that are in the way.").default(false),
  install_weak_deps: flag("Also install recommended packages.").default(true),
  skip_broken: flag("Leave out packages that cannot be installed.").default(false),
  best: flag("Fail if the newest version cannot be installed.").optional(),
  nobest: flag("The opposite of best.").optional(),
  security: flag("Upgrade only for security advisories.").default(false),
  bugfix: flag("Upgrade only for bug fix advisories.").default(false),
  enablerepo: textList("Repositories to use besides.").default([]),
  disablerepo: textList("Repositories to leave out.").default([]),
  exclude: textList("Packages to leave alone.").default([]),
  disable_excludes: text("Ignore the excludes of all, main or one repository.").optional(),
  enable_plugin: textList("Plugins to use besides.").default([]),
  disable_plugin: textList("Plugins to leave out.").default([]),
  disable_gpg_check: flag("Accept packages that are not signed.").default(false),
  sslverify: flag("Check the repositories' certificates.").alias("validate_certs").default(true),
  conf_file: text("Another dnf.conf.").optional(),
  releasever: text("Another release to install from.").optional(),
  lock_timeout: integer("Seconds to wait for another dnf.").default(30),
  use_backend: oneOf(["auto", "dnf", "dnf4", "yum4"], "All mean dnf 4.").default("auto"),
};

type Args = ArgsOf<typeof fields>;

const each = (option: string, values: (string | undefined)[]) =>
  values.flatMap((value) => (value?.trim() ? `--${option}=${value.trim()}` : []));

const repositoryOptions = (args: Args) => [
  ...each("config", [args.conf_file]),
  ...each("releasever", [args.releasever]),
  ...each("disablerepo", args.disablerepo),
  ...each("enablerepo", args.enablerepo),
  ...each("disableexcludes", [args.disable_excludes]),
  ...each("enableplugin", args.enable_plugin),
  ...each("disableplugin", args.disable_plugin),
  args.disable_gpg_check ? "--nogpgcheck" : "--setopt=localpkg_gpgcheck=True",
  ...(args.sslverify ? [] : ["--setopt=sslverify=False", "--setopt=*.sslverify=False"]),
];

function solverOptions(args: Args): string[] {
  const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest);
  const upgrades = args.state === "latest";
  return [
    `--setopt=install_weak_deps=${args.install_weak_deps}`,
    `--setopt=clean_requirements_on_remove=${args.autoremove}`,
    ...each("setopt", [best === undefined ? undefined : `best=${best}`]),
    ...each("exclude", args.exclude),
    ...flagsOf({
      "--allowerasing": args.allowerasing,
      "--skip-broken": args.skip_broken,
      "--security": args.security && upgrades,
      "--bugfix": args.bugfix && upgrades,
    }),
  ];
}

/** Those of the names that an installed package has or provides. Only dnf can weigh a range of versions. */
async function installedOf(host: HostReader, installed: Package[], all: string[]): Promise<Set<string>> {
  const known = all.filter((spec) => named(installed, spec).length > 0);
  const specs = all.filter((spec) => named(installed, spec).length === 0);
  if (specs.length === 0) return new Set(known);
  const tests = specs.map((spec, at) => {
    const byDnf = sh`[ -n "$copy" ] || use_copy bare; found=$(run_dnf -q --disablerepo='*' repoquery --installed --whatprovides ${spec}) || exit; [ -n "$found" ]`;
    const byRpm = sh`rpm -q --quiet -- ${spec} || rpm -q --quiet --whatprovides -- ${spec}`;
    return sh`if ${/[<>=]/.test(spec) ? byDnf : byRpm}; then echo ${at}; fi;`;
  });
  const found = await listingOf(host, sh`${manager.functions}${tests}`, "look for the packages");
  return new Set([...known, ...rowsOf(found).flatMap(([at]) => specs[Number(at)] ?? [])]);
}

function verbsFor(
  { state, autoremove, update_only }: Args,
  specs: string[],
  present: Set<string>,
): string[][] {
  const verb = (name: string, words: string[]) => (words.length > 0 ? [[name, ...words]] : []);
  if (state === "absent" || state === "removed" || (autoremove && specs.length === 0)) {
    const file = specs.find(isRpmFile);
    if (file) throw new TaskFailure(`dnf cannot remove "${file}": give the package's name`);
    const going = specs.filter((spec) => present.has(spec) || isPattern(spec));
    return [...verb("remove", going), ...(autoremove ? [["autoremove"]] : [])];
  }
  if (autoremove) throw new TaskFailure("autoremove goes alone, or with state: absent");
  if (state === "latest" && specs.join() === "*") return [["upgrade"]];
  if (update_only)
    return verb(
      "upgrade",
      specs.filter((spec) => present.has(spec) || isRpmFile(spec)),
    );
  const missing = specs.filter((spec) => !present.has(spec));
  if (state !== "latest") return verb("install", missing);
  // With --best, install also upgrades what is there.
  return missing.length > 0 ? [["install", "--best", ...specs]] : verb("upgrade", specs);
}

/** Whether the name or file asks for the older version that one of these downgrades installs. */
const downgrades = (steps: Step[], spec: string) =>
  steps.some(({ name }) => {
    const written = spec.slice(spec.lastIndexOf("/") + 1);
    return written.startsWith(name) && /^(-\d|\s*[<=])/.test(written.slice(name.length));
  });

function resultOf({ before, after, actions }: Difference): Result {
  const only = (these: typeof before, those: typeof before) =>
    these.filter((one) => !hasBuild(those, one)).map(nevra);
  const results = [
    ...only(after, before).map((one) => `Installed: ${one}`),
    ...only(before, after).map((one) => `Removed: ${one}`),
  ];
  return { rc: 0, results, msg: actions.length > 0 ? "" : "Nothing to do" };
}

export const dnf = defineModule({
  name: "dnf",
  aliases: ["yum"],
  summary: "Installs, upgrades or removes packages with dnf 4.",
  notes: `${UNDO_NOTES} Returns \`rc\` and \`results\`. As in Ansible, \`yum\` is another name for it.`,
  example: "dnf:\n  name: [haproxy, socat]",
  fields,
  effect: "changes",
  check: (given) =>
    ["name", "update_cache", "autoremove"].some((name) => given.has(name))
      ? notBoth("best", "nobest")(given)
      : "give name, update_cache or autoremove",
  async inspect(args, context) {
    const { name: specs = [], state, lock_timeout: lockTimeout } = args;
    const installed = await manager.installed(context.host);
    const present = await installedOf(
      context.host,
      installed,
      specs.filter((spec) => !isRpmFile(spec)),
    );
    const options = repositoryOptions(args);
    const attempt = async (names: string[]) => {
      const verbs = verbsFor(args, names, present);
      const request: Request = {
        manager: "dnf",
        installed,
        wants: { names, present: state !== "absent" && state !== "removed" },
        transaction:
          verbs.length > 0
            ? { options: [...options, ...solverOptions(args)], verbs, lockTimeout }
            : undefined,
        refresh: args.update_cache ? manager.refresh(options) : undefined,
        options,
      };
      return { request, resolution: await resolve(request, context) };
    };
    const first = await attempt(specs);
    const steps = first.resolution.steps?.filter(({ action }) => action === "downgrade") ?? [];
    const allowed = specs.filter((spec) => args.allow_downgrade || !downgrades(steps, spec));
    const { request, resolution } = allowed.length < specs.length ? await attempt(allowed) : first;
    const onlyRefreshes = args.update_cache && specs.length === 0 && !args.autoremove;
    return planRequest(request, resolution, context, (difference) => ({
      ...resultOf(difference),
      ...(onlyRefreshes && { msg: "Cache updated" }),
    }));
  },
  plan: (_, plan) => plan,
  conclude: (_, outputs) => concludeRequest(outputs),
});
