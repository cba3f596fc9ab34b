import { findModule } from "../../modules/index.ts";
import { readKeywords } from "../grammar/keyword-kinds.ts";
import { BLOCK, META, META_ACTION } from "../grammar/keywords.ts";
import type { Block, Meta, Node } from "../model.ts";
import { type Action, findAction, handledEntries, type IsHandled } from "./action.ts";
import { SiteModules } from "./ansible/modules.ts";
import { type Context, commonOf, descend, inherit } from "./context.ts";
import { readImport } from "./imports.ts";
import { readInclude } from "./includes.ts";
import type { Located } from "./located.ts";
import { readTask } from "./task.ts";

export function isBlock(at: Located): boolean {
  return ["block", "rescue", "always"].some((key) => at.get(key));
}

export function grouped(context: Context, block: Node[], name?: string): Block {
  return { kind: "block", id: context.playState.nextId(), name, block, rescue: [], always: [] };
}

function readBlock(at: Located, outer: Context): Block | undefined {
  const { block, rescue, always, ...given } = readKeywords(at, BLOCK, "a block");
  if (!at.get("block")) at.refuse('"rescue" and "always" need a "block"', "put them in its column");
  const context = descend(at, inherit(outer, given));
  if (!context) return undefined;
  const main = grouped(context, readNodes(block, context), given.name);
  // A rescue may never run, so the roles in it do not count as having run.
  const roles = new Map(context.playState.roles);
  const rescuing = readNodes(rescue, context);
  context.playState.roles = roles;
  return { ...main, rescue: rescuing, always: readNodes(always, context) };
}

const UNCONDITIONAL: Meta["action"][] = ["refresh_inventory", "reset_connection"];

function readMeta(at: Located, { written }: Action, outer: Context, isHandled: IsHandled): Meta | undefined {
  const given = readKeywords(at, META, "meta", isHandled);
  const word = written.at(-1);
  const action = word && META_ACTION.read(word);
  if (!action) return undefined;
  if (action === "end_role" && outer.roles.length === 0) word.refuse("end_role stands outside any role");
  const common = commonOf(at, given.name || `meta: ${action}`, inherit(outer, given));
  if (UNCONDITIONAL.includes(action)) {
    at.get("when")?.warn(
      `as in Ansible, ${action} takes no heed of "when"`,
      "put it in an include_tasks that has the condition",
    );
    common.when = [];
  }
  return { kind: "meta", ...common, action, implicit: false };
}

export function actionOf(at: Located, context: Context): Action | undefined {
  if (at.value instanceof Map) return findAction(at, new SiteModules(at, context));
  return at.mustBe("a task", 'a task is a mapping, as in "- command: uptime"');
}

export function readAction(
  at: Located,
  action: Action,
  context: Context,
  isHandled: IsHandled,
): Node | undefined {
  switch (action.name) {
    case "meta":
      return readMeta(at, action, context, isHandled);
    case "import_tasks":
    case "import_role":
      return readImport(at, action, context, isHandled);
    case "include_tasks":
    case "include_role":
      return readInclude(at, action, context, isHandled);
    default:
      return readTask(at, action, action.byAnsible ?? findModule(action.name), context, isHandled);
  }
}

export function readNodes(list: Located | undefined, context: Context): Node[] {
  return (list?.items("tasks") ?? []).flatMap((at) => {
    at.session.count(at);
    if (isBlock(at)) return readBlock(at, context) ?? [];
    const action = actionOf(at, context);
    return (action && readAction(at, action, context, handledEntries(action))) ?? [];
  });
}
