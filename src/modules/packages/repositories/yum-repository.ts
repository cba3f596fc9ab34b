import { isDeepStrictEqual } from "node:util";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { field, flag, oneOf, text, textList } from "../../fields.ts";
import { attributeFields } from "../../files/common/attributes.ts";
import { inspectPath, pathField } from "../../files/common/paths.ts";
import { lineEndOf } from "../../files/common/text.ts";
import { defineModule } from "../../module.ts";
import { openList } from "./files.ts";
import { sectionsOf, withSection } from "./sections.ts";

const AS_IN_DNF = "As in dnf.conf(5).";
const setting = text(AS_IN_DNF).optional();
const toggle = flag(AS_IN_DNF).optional();
const list = textList(AS_IN_DNF).optional();

/** Each becomes a line of the same name. */
const settings = {
  ...{
    baseurl: list,
    metalink: setting,
    mirrorlist: setting,
    enabled: toggle,
    priority: setting,
    cost: setting,
  },
  ...{
    gpgcheck: toggle,
    repo_gpgcheck: toggle,
    gpgkey: list,
    exclude: list.alias("excludepkgs"),
    includepkgs: list,
  },
  ...{
    username: setting,
    password: setting,
    proxy: setting,
    proxy_username: setting,
    proxy_password: setting,
  },
  ...{ sslverify: toggle.alias("validate_certs"), sslcacert: setting.alias("ca_cert") },
  ...{ sslclientcert: setting.alias("client_cert"), sslclientkey: setting.alias("client_key") },
  ...{
    skip_if_unavailable: toggle,
    module_hotfixes: toggle,
    enablegroups: toggle,
    countme: toggle,
    s3_enabled: toggle,
  },
  ...{ metadata_expire: setting, timeout: setting, retries: setting, throttle: setting, bandwidth: setting },
  ...{ ip_resolve: setting, failovermethod: setting, deltarpm_percentage: setting, include: setting },
};

function spelt(key: string, value: string | string[] | boolean): string {
  if (Array.isArray(value)) return value.join(key === "baseurl" || key === "gpgkey" ? "\n" : " ");
  return typeof value === "boolean" ? String(Number(value)) : value;
}

export const yumRepository = defineModule({
  name: "yum_repository",
  summary: "Adds, changes or removes a repository of dnf's.",
  notes:
    "It rewrites that repository's section, and leaves the rest of the file as it is. A file with no repository left is removed.",
  example:
    "yum_repository:\n  name: site\n  description: Our packages\n  baseurl: https://packages.local/el9",
  fields: {
    name: field("text", "The repository's ID.", "an ID with no space, slash or bracket", (value) =>
      typeof value === "string" && /^[^\s/[\]]+$/.test(value) ? value : undefined,
    ),
    description: text("Its name for people.").optional(),
    state: oneOf(["present", "absent"], "Whether it is to be there.").default("present"),
    file: text("The file's name, without .repo. The default is the ID.").optional(),
    reposdir: pathField("The file's folder.").default("/etc/yum.repos.d"),
    ...settings,
    ...attributeFields,
  },
  effect: "changes",
  async inspect({ name, file = name, reposdir, mode, owner, group }, { host }) {
    const folder = await inspectPath(host, reposdir, { follow: true });
    if (folder.type !== "directory") throw new TaskFailure(`the folder ${reposdir} does not exist`);
    return openList(host, `${folder.path}/${file}.repo`, { mode, owner, group, always: true });
  },
  plan(args, file) {
    const { name, state, description } = args;
    const sections = sectionsOf(file.text);
    const old = sections.filter((one) => one.name === name);
    const result = { repo: name, state };
    if (state === "absent")
      return { result, changes: old.length > 0 ? file.becomes(withSection(sections, old)) : [] };
    if (description === undefined || !(args.baseurl ?? args.metalink ?? args.mirrorlist))
      throw new TaskFailure("yum_repository needs description, and one of baseurl, metalink and mirrorlist");

    const values = { ...args, name: description };
    const keys = [...(Object.keys(settings) as (keyof typeof settings)[]), "name" as const].sort();
    const lines = keys.flatMap((key) => {
      const value = values[key];
      return value === undefined ? [] : `${key} = ${spelt(key, value).replaceAll("\n", "\n\t")}\n`;
    });
    const section = `[${name}]\n${lines.join("")}\n`.replaceAll("\n", lineEndOf(file.text));
    const isRight = old.length === 1 && isDeepStrictEqual(old[0]?.options, sectionsOf(section)[0]?.options);
    return {
      result,
      changes: file.becomes(isRight ? file.text : withSection(sections, old, section)),
      credentials: [args.password ?? [], args.proxy_password ?? []].flat(),
    };
  },
});
