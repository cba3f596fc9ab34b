import { Refusal } from "../../base/errors/problem.ts";
import type { Value } from "../../base/values/value.ts";
import { isTemplate, render, renderDeep, type Scope, TemplateError, toText } from "../../template/index.ts";
import { isAnswer } from "../answers.ts";
import { fullRoleName } from "../paths.ts";
import type { Sources } from "../sources.ts";
import { lookAtPath, lookUpFile } from "../task-files.ts";
import { CommandNeeded } from "./ansible/plugins.ts";
import { type Context, parentsIn } from "./context.ts";
import type { Located } from "./located.ts";

function notAtLoad(what: string): never {
  throw new Refusal({
    message: `${what} cannot decide what a playbook loads`,
    hint: "a resume must load the same; use include_tasks, include_role or include_vars",
  });
}

/** The variables that are known before there is a host. */
function staticScope(context: Context, sources: Sources, onUnknown?: () => void): Scope {
  const { playState, ofRoles, roles, playFolder } = context;
  const places = new Map<string, Value>([["playbook_dir", playFolder]]);
  const [role, parents] = [roles[0], parentsIn(roles)];
  if (role) {
    places.set("role_path", role.path).set("role_name", role.name);
    places
      .set("ansible_role_name", fullRoleName(role))
      .set("ansible_collection_name", role.collection ?? null);
  }
  if (parents.length > 0) places.set("ansible_parent_role_names", parents.map(fullRoleName));
  const layers = [
    places,
    context.extraVars,
    context.params,
    context.vars,
    ofRoles.vars,
    playState.playWide?.vars,
    context.playVars,
    ofRoles.defaults,
    playState.playWide?.defaults,
  ].filter((layer) => layer !== undefined);
  const known = new Map<string, Value | undefined>();
  const open = new Set<string>();
  const scope: Scope = {
    folders: [playFolder],
    readFile: (candidates, options) =>
      lookUpFile(sources, candidates, { ...options, hidden: options.secret === true }),
    lookAt: (question, path, look) => lookAtPath(sources, question, path, look),
    answerLookup: (name, terms) => sources.answerLookup?.(name, terms),
    beforeCommand() {
      if (!sources.runsCommands) throw new CommandNeeded();
    },
    beforeWriting: () => notAtLoad("a new password"),
    vary: () => notAtLoad("the time or a random value"),
    names: () => layers.flatMap((layer) => [...layer.keys()].map(String)),
    get(name) {
      if (known.has(name)) return known.get(name);
      if (open.has(name) || open.size > 50) throw new Refusal({ message: `"${name}" is defined by itself` });
      if (isAnswer(name)) {
        onUnknown?.();
        throw new TemplateError("an answer to vars_prompt is not known yet");
      }
      open.add(name);
      try {
        const written = layers.find((layer) => layer.has(name))?.get(name);
        if (written === undefined) onUnknown?.();
        return known.set(name, written === undefined ? undefined : renderDeep(written, scope)).get(name);
      } finally {
        open.delete(name);
      }
    },
  };
  return scope;
}

/** Tries the template, with no command run and no problem reported. `isKnown` says that it read no unknown name. */
export function tryStatic(
  at: Located,
  source: string,
  context: Context,
): { value?: Value; isKnown: boolean } {
  let isKnown = true;
  const scope = staticScope(context, at.session.sources, () => (isKnown = false));
  scope.beforeCommand = () => {
    throw new CommandNeeded();
  };
  try {
    const value = render(source, scope);
    return { value, isKnown };
  } catch (error) {
    if (![TemplateError, Refusal, CommandNeeded].some((kind) => error instanceof kind)) throw error;
    return { isKnown };
  }
}

/** Whether only the run can render it. Even behind a `default`, an unknown name may be a host's variable. */
export function needsHost(at: Located, source: string, context: Context): boolean {
  return isTemplate(source) && !tryStatic(at, source, context).isKnown;
}

/** Renders what decides the playbook's shape, such as the path of an import. */
export function renderStatic(
  at: Located,
  source: string,
  context: Context,
  instead: string,
): Value | undefined {
  if (!isTemplate(source)) return source;
  return at.session.attempt(at.place, () => {
    try {
      return render(source, staticScope(context, at.session.sources));
    } catch (error) {
      if (error instanceof CommandNeeded) {
        at.session.usage.incomplete = true;
        at.warn(
          "what this names is not checked, as a lookup would have to run a command",
          "a dry run does run it",
        );
        return undefined;
      }
      if (!(error instanceof TemplateError)) throw error;
      const hint = `this is read before there is a host, from -e and the play's variables only; ${instead}`;
      throw new Refusal({ message: error.message, hint });
    }
  });
}

export function staticText(
  at: Located,
  source: string,
  context: Context,
  instead: string,
): string | undefined {
  const value = renderStatic(at, source, context, instead);
  return value === undefined ? undefined : toText(value);
}
