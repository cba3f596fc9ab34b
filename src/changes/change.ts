import * as z from "zod";
import { ansibleChangeSchema, type PlannedAnsible } from "./ansible/change.ts";
import { ansibleKind } from "./ansible/kind.ts";
import { commandChangeSchema, type PlannedCommand } from "./command/change.ts";
import { commandKind } from "./command/kind.ts";
import type * as kind from "./kind.ts";
import { objectChangeSchema, type PlannedObject } from "./object/change.ts";
import { objectKind } from "./object/kind.ts";
import {
  listsChangeSchema,
  type PlannedLists,
  type PlannedPackages,
  packagesChangeSchema,
} from "./packages/change.ts";
import { packagesKind } from "./packages/kind.ts";
import { listsKind } from "./packages/lists.ts";
import { type PlannedPath, pathChangeSchema } from "./path/change.ts";
import { pathKind } from "./path/kind.ts";
import { type PlannedReboot, rebootChangeSchema } from "./reboot/change.ts";
import { rebootKind } from "./reboot/kind.ts";
import { type PlannedSetting, settingChangeSchema } from "./setting/change.ts";
import { settingKind } from "./setting/kind.ts";
import { type PlannedTree, treeChangeSchema } from "./tree/change.ts";
import { treeKind } from "./tree/kind.ts";

export const changeSchema = z.discriminatedUnion("kind", [
  pathChangeSchema,
  settingChangeSchema,
  commandChangeSchema,
  objectChangeSchema,
  rebootChangeSchema,
  ansibleChangeSchema,
  treeChangeSchema,
  packagesChangeSchema,
  listsChangeSchema,
]);

/** Plain data, so that the journal alone can show and undo it. */
export type Change = z.infer<typeof changeSchema>;

/** What a module plans: a change with all that it takes to make it. */
export type Planned =
  | PlannedPath
  | PlannedSetting
  | PlannedCommand
  | PlannedObject
  | PlannedReboot
  | PlannedAnsible
  | PlannedTree
  | PlannedPackages
  | PlannedLists;

export type Proposal = kind.Proposal<Planned, Change>;

const KINDS: Record<Change["kind"], kind.ChangeKind<Planned, Change>> = {
  path: pathKind,
  setting: settingKind,
  command: commandKind,
  object: objectKind,
  reboot: rebootKind,
  ansible: ansibleKind,
  tree: treeKind,
  packages: packagesKind,
  "package-lists": listsKind,
};

export const kindOf = ({ kind }: Change | Planned) => KINDS[kind];
export const traitsOf = (change: Change) => kindOf(change).traits(change);
export const subjectOf = (change: Change) => traitsOf(change).subject;
export const isReversible = (change: Change) => traitsOf(change).reversible;
export const isReload = (change: Change) => traitsOf(change).onlyReloads === true;

/** Whether two changes to one subject touch the same part of it. */
export function overlap(one: Change, other: Change): boolean {
  const [ours, theirs] = [traitsOf(one).fields, traitsOf(other).fields];
  const holds = (outer: string, inner: string) =>
    inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));
  return !ours || !theirs || ours.some((a) => theirs.some((b) => holds(a, b) || holds(b, a)));
}
