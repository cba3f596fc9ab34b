import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Context, defineModule, type Plan } from "../../module.ts";
import { changeGroups, changeUser, inspectChangedUser, listedGroups } from "./change-user.ts";
import { accountOf, lookUp, type Row } from "./database.ts";
import { type Defaults, homeMode, readDefaults } from "./defaults.ts";
import { inspectNewHome, makeHome } from "./home.ts";
import { inspectSshKey, writeSshKey } from "./keys/ssh-key.ts";
import { addUser, inspectNewUser } from "./new-user.ts";
import { changeAgeing, changePassword } from "./password.ts";
import { inspectRemovedUser, removeUser } from "./remove-user.ts";
import { Tables } from "./tables.ts";
import { type UserArgs, userFields } from "./user-fields.ts";

async function inspectHome({ host }: Context, row: Row, { skeleton, umask }: UserArgs, known?: Defaults) {
  const { home } = accountOf(row);
  const found = home.startsWith("/") ? await host.path(home) : undefined;
  if (found?.type !== "absent") return undefined;
  const defaults = known ?? (await readDefaults(host));
  // SUSE keeps its own part of the skeleton apart from the site's.
  const usual = [defaults.get("SKEL") ?? "/etc/skel", defaults.get("USRSKEL") ?? []].flat();
  return inspectNewHome(host, found, homeMode(defaults, umask), skeleton === undefined ? usual : [skeleton]);
}

async function inspectPresent(args: UserArgs, context: Context, tables: Tables, old: Row | undefined) {
  const { host } = context;
  const defaults = old ? undefined : await readDefaults(host);
  const changed = old && (await inspectChangedUser(host, tables, old, args));
  const added = defaults && { defaults, user: await inspectNewUser(host, tables, defaults, args) };
  const row = changed?.row ?? added?.user.row ?? [];
  if (changed?.movesHome && args.generate_ssh_key)
    throw new TaskFailure("give move_home and generate_ssh_key in two tasks, as the key's folder would move");
  const [home, key] = await Promise.all([
    args.create_home && !changed?.movesHome ? inspectHome(context, row, args, defaults) : undefined,
    args.generate_ssh_key ? inspectSshKey(args, accountOf(row).home, context) : undefined,
  ]);
  return { row, changed, added, home, key };
}

function planPresent(
  args: UserArgs,
  tables: Tables,
  facts: Awaited<ReturnType<typeof inspectPresent>>,
): Plan {
  const { name, state, system, create_home, append, move_home } = args;
  const { row, changed, added, home, key } = facts;
  const account = accountOf(row);
  const settings = [
    ...(added ? addUser(tables, added.user, added.defaults, args) : []),
    ...(changed
      ? [...changeUser(tables, changed, args), ...changePassword(tables, args), ...changeAgeing(tables, args)]
      : []),
    ...changeGroups(tables, args),
  ];
  const files = home ? makeHome(home, account) : [];
  const keys = key
    ? writeSshKey(
        key,
        account,
        files.map(({ before }) => before.path),
      )
    : [];
  const result = {
    ...{
      name,
      state,
      uid: account.uid,
      group: account.gid,
      comment: row[4],
      home: account.home,
      shell: row[6],
    },
    ...(added ? { system, create_home } : { append, move_home }),
    groups: args.groups?.join(),
    password: args.password === undefined ? undefined : "NOT_LOGGING_PASSWORD",
    ...key?.result,
  };
  return { result, changes: [...settings, ...files, ...keys] };
}

export const user = defineModule({
  name: "user",
  summary: "Makes, changes or removes a user, with its groups, password, home and SSH key.",
  notes:
    "Runs the host's `useradd` and its kin, with the host's defaults. A rollback brings a removed user back " +
    "with its password, groups and home. No hash or private key is shown, recorded or put in a command line. " +
    "Returns name, state, uid, group, comment, home and shell, and for a key ssh_key_file, ssh_public_key and ssh_fingerprint.",
  example: "user:\n  name: ann\n  groups: [ops]\n  append: true\n  shell: /bin/bash",
  fields: userFields,
  effect: "changes",
  async inspect(args, context) {
    const { host } = context;
    const { name, uid, group } = args;
    const firstGroup = args.state === "absent" ? (await lookUp(host, "passwd", name))?.[3] : group;
    const tables = await Tables.read(host, name, {
      passwd: [name, ...(uid === undefined ? [] : [`${uid}`])],
      group: [name, ...(firstGroup ? [firstGroup] : []), ...listedGroups(args)],
    });
    const old = tables.named("passwd", name, args.local);
    if (args.state === "present")
      return { tables, present: await inspectPresent(args, context, tables, old) };
    return { tables, removed: old && (await inspectRemovedUser(host, tables, old, args)) };
  },
  plan(args, { tables, present, removed }) {
    const { name, state, force, remove, password, ssh_key_passphrase } = args;
    if (present) {
      const credentials = [password, ssh_key_passphrase].flatMap((secret) =>
        secret && /\w/.test(secret) ? secret : [],
      );
      return { ...planPresent(args, tables.copy(), present), credentials };
    }
    if (!removed) return { result: { name, state } };
    return { result: { name, state, force, remove }, changes: removeUser(tables.copy(), removed, args) };
  },
});
