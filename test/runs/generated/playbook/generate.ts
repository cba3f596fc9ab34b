import type { Dice } from "../dice.ts";
import { commandWriters, reloadLimit } from "./command-tasks.ts";
import { Draft, SECRETS, type Task, type Writer } from "./draft.ts";
import { breakService, failure } from "./failing-tasks.ts";
import { fileWriters } from "./file-tasks.ts";
import { haproxyWriters, reloadHaproxy } from "./haproxy-tasks.ts";
import { unitHandler, unitWriters } from "./unit-tasks.ts";

export interface Play {
  hosts: string;
  on_failure?: string;
  tasks: Task[];
  handlers?: Task[];
}

export interface Playbook {
  inputs?: Record<string, { secret: true }>;
  plays: Play[];
}

/** The modules that change something and that no writer uses, and why. */
export const LEFT_OUT = {
  etcd_compact: "needs an etcd cluster, and has no undo",
  etcd_defrag: "needs an etcd cluster, and has no undo",
  etcd_disarm: "needs an etcd cluster, and has no undo",
  etcd_replace: "needs an etcd cluster",
  etcd_snapshot: "needs an etcd cluster",
  ceph_archive: "needs a Ceph cluster, and has no undo",
  ceph_flag: "needs a Ceph cluster",
  ceph_restart: "needs a Ceph cluster, and has no undo",
  patroni_reinit: "needs a Patroni cluster, and has no undo",
  apiserver_stop: "needs a Kubernetes API server",
  control_plane_restart: "needs a Kubernetes control plane",
  kubeadm_renew: "needs kubeadm, and makes other keys each time",
  kubeconfig_refresh: "needs a cluster's certificates",
  kubeconfig: "needs a Kubernetes API server",
  chrony_start: "needs chrony and a time source",
  free_logs: "has no undo, and needs a full disk",
  vip_release: "needs another holder of the address",
  reboot: "has no undo, and ends the programs that watch the host",
  octavia_listener: "needs an OpenStack cloud",
};

export interface Subject<Of extends Draft = Draft> {
  writers: Writer<Of>[];
  handler: Writer<Of>;
}

/** The playbooks for one kind of site. */
export interface Family<Of extends Draft = Draft> {
  newDraft(dice: Dice): Of;
  /** What one playbook can be about. */
  themes: Subject<Of>[][];
  /** A failure after which the play could go on. */
  failure(draft: Of): Task;
  /** A failure that nothing may come after. */
  breakdown: Writer<Of>;
}

const files: Subject = { writers: fileWriters, handler: reloadLimit };
const units: Subject = { writers: unitWriters, handler: unitHandler };
const commands: Subject = { writers: commandWriters, handler: reloadLimit };
const haproxy: Subject = { writers: haproxyWriters, handler: reloadHaproxy };

/** Most playbooks keep to one subject, so that their tasks bear on each other. */
const THEMES = [
  ...[[units], [units], [units], [units], [units, units, commands]],
  ...[[files], [files], [files], [files, commands], [commands]],
  ...[
    [haproxy, haproxy, commands],
    [files, units, commands],
  ],
];

export const HOST_FAMILY: Family = {
  newDraft: (dice) => new Draft(dice),
  themes: THEMES,
  failure,
  breakdown: breakService,
};

class PlayWriter<Of extends Draft> {
  private readonly handlers: Task[] = [];

  constructor(
    private readonly family: Family<Of>,
    private readonly draft: Of,
    private readonly theme: Subject<Of>[],
  ) {}

  /** A play of about `size` tasks. If it `fails`, it does so at its last. */
  write(size: number, fails: boolean): Play {
    const { family, draft, handlers } = this;
    const { dice } = draft;
    const tasks: Task[] = [];
    while (tasksIn(tasks).length < size) tasks.push(...this.part());
    if (fails) tasks.push(...[(dice.chance(0.4) && family.breakdown(draft)) || family.failure(draft)].flat());
    const onFailure = dice.maybe(fails && !draft.mustBeUndone ? 0.3 : 0, { on_failure: "keep" });
    return { hosts: "all", ...onFailure, tasks, ...(handlers.length > 0 && { handlers }) };
  }

  private part(): Task[] {
    const { family, draft } = this;
    const { dice } = draft;
    if (this.handlers.length > 0 && dice.chance(0.15)) return [{ meta: "flush_handlers" }];
    if (dice.chance(0.04)) return [{ ...family.failure(draft), ignore_errors: true }];
    if (!dice.chance(0.15)) return this.tasks();
    const block = this.tasks();
    const rescued = dice.chance(0.6) && { block: [...block, family.failure(draft)], rescue: this.tasks() };
    return [{ block, ...rescued, ...(dice.chance(0.5) && { always: this.tasks() }) }];
  }

  private tasks(): Task[] {
    const { draft } = this;
    const { dice } = draft;
    const subject = dice.pick(this.theme);
    const written = dice.pick(subject.writers)(draft);
    if (!written) return this.tasks();
    const tasks = [written].flat();
    const last = tasks.at(-1) as Task;
    if (dice.chance(0.06)) last.no_log = true;
    const handler = dice.chance(0.15) && subject.handler(draft);
    if (handler) {
      last.notify = `Handler ${draft.number()}`;
      this.handlers.push({ name: last.notify, ...handler });
    }
    return tasks;
  }
}

/** The tasks in a list, with those of its blocks in place of the blocks. */
export function tasksIn(list: Task[]): Task[] {
  return list.flatMap((task) =>
    task.block ? tasksIn([task.block, task.rescue ?? [], task.always ?? []].flat() as Task[]) : [task],
  );
}

/** A playbook for the site, each task of which succeeds unless its name says that it fails. */
export function generatePlaybook<Of extends Draft>(dice: Dice, family: Family<Of>): Playbook {
  const draft = family.newDraft(dice);
  const theme = dice.pick(family.themes);
  const count = dice.pick([1, 1, 1, 2, 2, 3]);
  const size = Math.ceil(dice.between(3, 6) / count);
  const fails = dice.chance(0.15);
  const plays = Array.from({ length: count }, (_, index) =>
    new PlayWriter(family, draft, theme).write(size, fails && index === count - 1),
  );
  const inputs = Object.fromEntries(Object.keys(SECRETS).map((name) => [name, { secret: true as const }]));
  return { ...(draft.hasSecrets && { inputs }), plays };
}
