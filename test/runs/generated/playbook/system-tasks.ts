import { commandWriters, reloadLimit } from "./command-tasks.ts";
import { Draft, type Task, type Writer } from "./draft.ts";
import { failure } from "./failing-tasks.ts";
import type { Family, Subject } from "./generate.ts";

/** Knows which users and groups the tasks so far have made. */
class SystemDraft extends Draft {
  readonly users = new Set<string>();
  readonly groups = new Set<string>();
}

type SystemWriter = Writer<SystemDraft>;

const WORK = "/srv/work";
const USERS = ["ann", "bob"];

const stateOf = ({ dice }: Draft) => dice.pick(["present", "present", "absent"]);

const user: SystemWriter = (draft) => {
  const { dice, users, groups } = draft;
  const name = dice.pick(USERS);
  if (users.has(name) && dice.chance(0.3) && users.delete(name))
    return { user: { name, state: "absent", remove: true } };
  users.add(name);
  return {
    user: {
      name,
      home: `${WORK}/${name}`,
      ...dice.maybe(0.4, { groups: [dice.pick(["staff", "audio", ...groups])], append: dice.chance(0.5) }),
      ...dice.maybe(0.4, { password: `$6$salt$${`${draft.number()}`.repeat(9)}` }),
      ...dice.maybe(0.2, { password_lock: dice.chance(0.5) }),
      ...dice.maybe(0.3, { comment: `Room ${draft.number()}`, shell: "/bin/bash" }),
      ...dice.maybe(0.2, { password_expire_max: draft.number() }),
    },
  };
};

const oldUser: SystemWriter = (draft) => ({
  user: draft.dice.pick([
    { name: "games", state: "absent" },
    { name: "daemon", groups: "staff", append: true, password: `$6$salt$${`${draft.number()}`.repeat(9)}` },
  ]),
});

const group: SystemWriter = (draft) => {
  const { dice, groups } = draft;
  const name = dice.pick(["dev", "web"]);
  if (groups.has(name) && dice.chance(0.5) && groups.delete(name))
    return { group: { name, state: "absent" } };
  groups.add(name);
  return { group: { name, ...dice.maybe(0.4, { gid: 3000 + 10 * draft.number() }) } };
};

const key: SystemWriter = (draft) => {
  const { dice, users } = draft;
  const whose = dice.pick([...users].map((name): Task => ({ user: name }))) ?? {
    user: "daemon",
    path: `${WORK}/ssh/keys`,
  };
  const line = `ssh-ed25519 AAAA${dice.pick(["one", "two"])} ${draft.value()}`;
  return { authorized_key: { ...whose, key: line, state: stateOf(draft), exclusive: dice.chance(0.2) } };
};

const cron: SystemWriter = (draft) => {
  const { dice } = draft;
  const where = dice.pick([{}, { user: "daemon" }, { user: "root", cron_file: `${WORK}/jobs` }]);
  const name = dice.pick(["TRIM", "SYNC"]);
  return {
    cron: { ...where, name, job: `echo ${draft.value()}`, env: dice.chance(0.2), state: stateOf(draft) },
  };
};

const mount: SystemWriter = (draft) => {
  const { dice } = draft;
  const state = dice.pick([
    "mounted",
    "mounted",
    "ephemeral",
    "present",
    "unmounted",
    "absent",
    "absent_from_fstab",
  ]);
  const from = {
    src: "/srv/volumes/folder",
    fstype: "none",
    opts: dice.pick(["bind", "bind,ro", "bind,noexec"]),
  };
  return { mount: { path: `${WORK}/${dice.pick(["one", "t wo"])}`, ...from, fstab: `${WORK}/fstab`, state } };
};

const modprobe: SystemWriter = (draft) => ({
  modprobe: {
    name: draft.dice.pick(["demo-a", "demo-b"]),
    state: stateOf(draft),
    ...draft.dice.maybe(0.5, { persistent: stateOf(draft), params: `size=${draft.number()}` }),
  },
});

const ini: SystemWriter = (draft) => ({
  ini_file: {
    path: `${WORK}/queue.ini`,
    section: draft.dice.pick(["pool", "other"]),
    option: draft.dice.pick(["size", "name"]),
    value: draft.value(),
    state: stateOf(draft),
  },
});

const hostname: SystemWriter = (draft) => ({ hostname: { name: `node-${draft.number()}` } });

const timezone: SystemWriter = ({ dice }) => ({ timezone: { name: dice.pick(["Asia/Tokyo", "Etc/UTC"]) } });

const subject = (...writers: SystemWriter[]): Subject<SystemDraft> => ({ writers, handler: reloadLimit });
const accounts = subject(user, user, user, oldUser, group, key);
const settings = subject(modprobe, modprobe, ini, hostname, timezone);

/** Accounts, crontabs, mounts and the like, on the same site as the host's family. */
export const SYSTEM_FAMILY: Family<SystemDraft> = {
  newDraft: (dice) => new SystemDraft(dice),
  themes: [
    ...[[accounts], [accounts], [accounts], [subject(cron)], [subject(mount)], [settings]],
    [accounts, subject(cron, mount), subject(...commandWriters)],
    [settings, subject(...commandWriters)],
  ],
  failure,
  breakdown: () => undefined,
};
