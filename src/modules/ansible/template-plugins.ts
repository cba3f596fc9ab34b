import { spawnSync } from "node:child_process";
import { codeOf } from "../../base/errors/problem.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { ProcessTree } from "../../base/process-tree.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { readAnswer, says } from "../../changes/ansible/answer.ts";
import {
  dumpJson,
  type Plugin,
  type PluginKind,
  type Scope,
  TemplateError,
  textsIn,
  toText,
} from "../../template/index.ts";
import type { Plugin as Found, PluginFinder } from "./finder.ts";
import { textOf } from "./plugin-files.ts";
import { namesReadBy, variablesNamed } from "./variables.ts";
import { expression, Workspace, whyNoAnswer } from "./workspace.ts";

const SECONDS = 60;
/** Lookups that read a store of secrets. */
const GIVES_SECRETS = /vault|secret|pass|keyring|credstash|bitwarden|sops|ssm|conjur|[.](tss|dsv)$/;
const SHORTEST_SECRET = 4;

/** Ansible's own value of an expression, whose operands are variables so that they stay data. */
function evaluate(
  finder: PluginFinder,
  who: string,
  source: string,
  variables: Dict,
  folders: readonly string[],
): Value {
  const workspace = new Workspace({
    finder,
    folders,
    host: "localhost",
    hostVariables: { ansible_connection: "local" },
    variables,
    // In a list, a text stays a text for the versions that would read "1" as a number.
    task: { runbook_answer: { keep: expression(`[${source}]`) } },
  });
  const processes = new ProcessTree();
  const { stdout, stderr, error } = spawnSync(...workspace.command, {
    env: { ...workspace.environment, RUNBOOK_PROGRAM: processes.env.RUNBOOK_PROGRAM },
    encoding: "utf8",
    maxBuffer: LIMITS.outputBytes,
    timeout: SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  if (error) processes.kill();
  workspace.remove();
  if (codeOf(error) === "ETIMEDOUT") throw new TemplateError(`${who} passed the limit of ${SECONDS} seconds`);
  if (codeOf(error) === "ENOBUFS")
    throw new TemplateError(`${who} passed the limit of ${formatBytes(LIMITS.outputBytes)}`);
  const result = error ? undefined : readAnswer(stdout);
  if (!result) throw new TemplateError(`${who}: ${whyNoAnswer(error?.message ?? stderr)}`);
  const kept = result.get("kept");
  if (!says(result, "failed") && Array.isArray(kept) && kept[0] !== undefined) return kept[0];
  const cause = toText(result.get("msg") ?? "it gave no value that JSON can hold");
  throw new TemplateError(
    `${who} failed in Ansible: ${cause.replace(/^.*?resolving value for 'keep': /s, "")}`,
  );
}

/** A lookup takes options from variables that its code names, or that are named after its collection. */
function variablesOf(found: Found, scope: Scope): Dict {
  const prefix = `ansible_${found.name.split(".")[1]}_`;
  const documented = [...textOf(found.file).matchAll(/^\s+- name: ([a-z_]\w*)$/gm)].map(
    ([, name = ""]) => name,
  );
  const names = [
    ...namesReadBy(found),
    ...documented,
    ...[...scope.names()].filter((name) => name.startsWith(prefix)),
  ];
  return variablesNamed(names, scope, `the lookup ${found.name}`);
}

/** A filter, test or lookup of the site's. Those of ansible-core are built in, or refused for a reason. */
export function templatePlugin(finder: PluginFinder, kind: PluginKind, name: string): Plugin | undefined {
  const found = finder.find(kind, name);
  // One that renders templates, or reads the run's context, would not see the playbook's variables.
  const readsContext = kind === "lookup" ? /templar/ : /pass_context|contextfilter/;
  if (!found || found.isCore || readsContext.test(textOf(found.file))) return undefined;
  const known = new Map<string, Value>();
  return (args, named, scope) => {
    const values = [...args, ...named.values()];
    const key = dumpJson([values, [...named.keys()]], { ascii: false });
    const earlier = known.get(key);
    if (earlier !== undefined) return earlier;
    if (![...named.keys()].every((keyword) => /^\w+$/.test(keyword)))
      throw new TemplateError(`an argument of ${name} has no proper name`);
    const keywords = [...args.map(() => ""), ...[...named.keys()].map((keyword) => `${keyword}=`)];
    const [first, ...rest] = keywords.map((keyword, at) => `${keyword}runbook_operands[${at}]`);
    const source =
      kind === "lookup"
        ? `query(${[`'${found.name}'`, first ?? [], rest].flat().join(", ")})`
        : `${first} ${kind === "test" ? "is" : "|"} ${found.name}(${rest.join(", ")})`;
    const variables: Dict = new Map([
      ...(scope ? variablesOf(found, scope) : []),
      ["runbook_operands", values],
    ]);
    const value = evaluate(finder, `the ${kind} ${name}`, source, variables, scope?.folders ?? []);
    if (scope && GIVES_SECRETS.test(found.name))
      for (const text of textsIn(value)) if (text.length >= SHORTEST_SECRET) scope.hide?.(text);
    // A variable's template is evaluated at each use, and each call takes about a second.
    if (!scope && !/random|shuffle/.test(name)) known.set(key, value);
    return value;
  };
}
