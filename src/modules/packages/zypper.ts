import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Package } from "../../changes/packages/change.ts";
import { zypper as manager } from "../../changes/packages/managers/zypper.ts";
import { named } from "../../changes/packages/state.ts";
import { type ArgsOf, field, flag, oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";
import { flagsOf, isPattern, isRpmFile, packageList, UNDO_NOTES } from "./names.ts";
import { concludeRequest, planRequest, type Request, resolve } from "./transaction.ts";

/** What goes to another root could be neither read back nor undone. */
const words = (help: string) =>
  field("text", help, "zypper's options, but for --root and --installroot", (value) =>
    typeof value === "string" && !/(^|\s)(-R|--root|--installroot)/.test(value)
      ? value.split(/\s+/).filter(Boolean)
      : undefined,
  ).optional();

const fields = {
  name: packageList(
    "Packages, each perhaps with a version such as `=1.2` or `>=1.2`, or RPM files or URLs. A leading `-` removes one, and `*` with `state: latest` is all.",
    "a list of packages",
    /^[-~+]?[^-~+\s]/,
  ).alias("pkg"),
  state: oneOf(
    ["present", "installed", "latest", "absent", "removed", "dist-upgrade"],
    "How to leave them.",
  ).default("present"),
  type: oneOf(["package"], "Patches, patterns and products are not supported.").default("package"),
  update_cache: flag("Refresh the repositories first.").alias("refresh").default(false),
  disable_recommends: flag("Leave out recommended packages.").default(true),
  disable_gpg_check: flag("Accept packages and repositories that are not signed.").default(false),
  auto_import_keys: flag("Trust the key that a repository offers. A rollback leaves it trusted.").default(
    false,
  ),
  force: flag("Install again, or downgrade, or change the vendor.").default(false),
  force_resolution: flag("Let zypper settle a conflict by itself.").default(false),
  oldpackage: flag("Allow a downgrade. A name with a version implies it.").default(false),
  replacefiles: flag("Overwrite the files of other packages.").default(false),
  allow_vendor_change: flag("Allow it in a dist-upgrade.").default(false),
  clean_deps: flag("Also remove what only the removed packages needed.").default(false),
  extra_args: words("More options for zypper's command."),
  extra_args_precommand: words("More global options for zypper."),
};

type Args = ArgsOf<typeof fields>;

function parse(spec: string) {
  const [, sign = "", name = "", version = ""] = /^([-~+]?)(.*?)\s*([<>=].*)?$/s.exec(spec) ?? [];
  return isRpmFile(spec)
    ? { name: spec, version: "", sign: "" }
    : { name, version, sign: sign.replace("~", "-") };
}

function removal({ name: specs, clean_deps, extra_args = [] }: Args, isInstalled: (name: string) => boolean) {
  const unusable = specs.find((spec) => isRpmFile(spec) || isPattern(spec) || spec.startsWith("+"));
  if (unusable) throw new TaskFailure(`zypper cannot remove "${unusable}": give each package's own name`);
  const going = specs.map(parse).filter(({ name }) => isInstalled(name));
  const flags = [...flagsOf({ "--clean-deps": clean_deps }), ...extra_args];
  return going.length > 0
    ? ["remove", ...flags, "--", ...going.map(({ name, version }) => name + version)]
    : undefined;
}

/** zypper's command, or nothing if the installed packages show that there is nothing to do. */
function verbFor(args: Args, installed: Package[]): string[] | undefined {
  const isInstalled = (name: string) => named(installed, name).length > 0;
  if (args.state === "absent" || args.state === "removed") return removal(args, isInstalled);
  const specs = args.name.map(parse);
  const flags = [
    "--auto-agree-with-licenses",
    ...flagsOf({
      "--no-recommends": args.disable_recommends,
      "--force": args.force,
      "--force-resolution": args.force_resolution,
      "--oldpackage": args.oldpackage || specs.some(({ version }) => version),
      "--replacefiles": args.replacefiles,
      "--allow-vendor-change": args.allow_vendor_change && args.state === "dist-upgrade",
    }),
    ...(args.extra_args ?? []),
  ];
  const isAll = args.name.join() === "*";
  if (isAll && args.state === "latest") return ["update", ...flags];
  if (isAll && args.state === "dist-upgrade") return ["dist-upgrade", ...flags];
  if (args.state === "dist-upgrade")
    throw new TaskFailure('dist-upgrade is for the whole host: give name: "*"');
  const due = specs.filter(({ sign, name, version }) =>
    sign === "-" ? isInstalled(name) : args.state === "latest" || version !== "" || !isInstalled(name),
  );
  const words = due.map(({ sign, name, version }) => sign + name + version);
  return due.length > 0 ? ["install", ...flags, "--", ...words] : undefined;
}

export const zypper = defineModule({
  name: "zypper",
  aliases: ["community.general.zypper"],
  summary: "Installs, upgrades or removes packages with zypper.",
  notes: `${UNDO_NOTES} Returns \`rc\`, and zypper's \`stdout\` as plain text.`,
  example: "zypper:\n  name: haproxy\n  state: latest\n  update_cache: true",
  fields,
  effect: "changes",
  async inspect(args, context) {
    const { name, state, update_cache, extra_args_precommand: global = [] } = args;
    const installed = await manager.installed(context.host);
    const verb = verbFor(args, installed);
    const IMPORT = "--gpg-auto-import-keys";
    const importsKeys = args.auto_import_keys || global.includes(IMPORT);
    const options = [
      ...global.filter((one) => one !== IMPORT),
      ...flagsOf({ "--no-gpg-checks": args.disable_gpg_check }),
    ];
    const trusting = [...options, ...flagsOf({ [IMPORT]: importsKeys })];
    const request: Request = {
      manager: "zypper",
      installed,
      wants: {
        names: name.map(parse).flatMap((one) => (one.sign === "-" ? [] : one.name)),
        present: state !== "absent" && state !== "removed",
      },
      transaction: verb && { options: trusting, verbs: [verb] },
      refresh: update_cache ? manager.refresh(trusting) : undefined,
      options,
      importsKeys,
    };
    return planRequest(request, await resolve(request, context), context, () => ({
      name,
      state,
      update_cache,
      rc: 0,
    }));
  },
  plan: (_, plan) => plan,
  conclude: (_, outputs) => concludeRequest(outputs),
});
