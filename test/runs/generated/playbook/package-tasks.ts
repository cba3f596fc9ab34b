import { KEYS, type ManagerName } from "../../../lab/packages/hosts.ts";
import { Draft, type Task, type Writer } from "./draft.ts";
import { failing } from "./failing-tasks.ts";
import type { Family, Subject } from "./generate.ts";

const URL = "http://127.0.0.1:8070";

/** The packages of the two formats share paths, so one playbook keeps to one manager. */
export class PackageDraft extends Draft {
  readonly manager: ManagerName = this.dice.pick(["apt", "apt", "zypper", "zypper", "dnf"] as const);
}

type PackageWriter = Writer<PackageDraft>;

const by = ({ dice, manager }: PackageDraft, args: object): Task =>
  dice.chance(0.25) ? { package: { ...args, use: manager } } : { [manager]: args };

const NAMES = ["demo", "demo-lib", "tool", "core"];
const some = ({ dice }: PackageDraft) => [...new Set([dice.pick(NAMES), dice.pick(NAMES)])];

const install: PackageWriter = (draft) =>
  by(draft, {
    name: some(draft),
    state: draft.dice.pick(["present", "latest"]),
    ...draft.dice.maybe(0.3, { update_cache: true }),
  });

const downgrade: PackageWriter = (draft) => {
  const name = { apt: "demo=1.0-1", zypper: "demo=1.0", dnf: "demo-1.0" }[draft.manager];
  return by(draft, { name, state: "present", ...(draft.manager !== "zypper" && { allow_downgrade: true }) });
};

const inTurn: PackageWriter = (draft) => ({
  ...by(draft, { name: "{{ item }}", state: "present" }),
  loop: some(draft),
});

const remove: PackageWriter = (draft) =>
  by(draft, {
    name: some(draft),
    state: "absent",
    ...draft.dice.maybe(0.4, draft.manager === "zypper" ? { clean_deps: true } : { autoremove: true }),
  });

const edit: PackageWriter = (draft) => [
  by(draft, { name: "demo", state: "present" }),
  { lineinfile: { path: "/etc/demo.conf", line: `${draft.number()} ${draft.value()}` } },
];

/** No other task changes `orphan`, which a hold would make fail. */
const hold: PackageWriter = ({ manager, dice }) =>
  manager === "apt"
    ? [
        { apt: { name: "orphan" } },
        { dpkg_selections: { name: "orphan", selection: dice.pick(["hold", "install"]) } },
      ]
    : undefined;

const repository: PackageWriter = (draft) => {
  const { dice, manager } = draft;
  const state = dice.pick(["present", "present", "absent"]);
  const name = dice.pick(["one", "two"]);
  const description = `Number ${draft.number()}`;
  const common = { name, state, description, enabled: false };
  if (manager === "dnf") return { yum_repository: { ...common, file: "lab", baseurl: `${URL}/${name}` } };
  if (manager === "zypper")
    return { zypper_repository: { ...common, name: "spare", repo: "dir:/srv/packages/rpm/repo" } };
  return {
    apt_repository: { repo: `deb [trusted=yes] file:/srv/packages/deb/repo ./`, filename: name, state },
  };
};

const key: PackageWriter = ({ dice, manager }) => {
  const name = dice.pick(["site", "other"] as const);
  const state = dice.pick(["present", "present", "absent"]);
  const url = `${URL}/${name}.asc`;
  return manager === "apt" ? { apt_key: { id: KEYS[name], url, state } } : { rpm_key: { key: url, state } };
};

const note: PackageWriter = (draft) => {
  const path = `/etc/demo.conf.${draft.number()}`;
  return { command: `touch ${path}`, undo: `rm ${path}` };
};

const handler: PackageWriter = (draft) => by(draft, { name: "tool", state: "present" });
const packages: Subject<PackageDraft> = {
  writers: [install, install, inTurn, downgrade, remove, remove, edit, hold, note],
  handler,
};
const sources: Subject<PackageDraft> = { writers: [repository, key], handler };

export const PACKAGE_FAMILY: Family<PackageDraft> = {
  newDraft: (dice) => new PackageDraft(dice),
  themes: [[packages], [packages, packages, sources]],
  failure: (draft) => failing(draft, by(draft, { name: "nothing", state: "present" })),
  breakdown: (draft) => failing(draft, by(draft, { name: "fails-early", state: "present" })),
};
