import { Refusal, stoppedAtPrompt } from "../../base/errors/problem.ts";
import { Secrets, secretsNamedIn } from "../../base/secrets.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import type { Dict } from "../../base/values/value.ts";
import { decryptValue } from "../../base/vault/contents.ts";
import { neededTexts } from "../../engine/secrecy/masking.ts";
import type { Site } from "../../engine/variables/site.ts";
import type { Operator } from "../../journal/operator.ts";
import { awaitsUndo, type RunState } from "../../journal/state.ts";
import { promptedName, promptsOf, withAnswers } from "../../playbook/answers.ts";
import type { Input, Playbook } from "../../playbook/model.ts";
import { toText } from "../../template/index.ts";
import { checkSecrets } from "./hashes.ts";

/** The secret inputs and the private answers to `vars_prompt`, each with its type. */
export function secretInputs(playbook: Playbook): [name: string, type: Input["type"]][] {
  const inputs = [...(playbook.inputs ?? [])].filter(([, { secret }]) => secret);
  const answers = promptsOf(playbook).filter(({ secret }) => secret);
  return [
    ...inputs.map(([name, { type }]): [string, Input["type"]] => [name, type]),
    ...answers.map(({ answer }): [string, Input["type"]] => [answer, "string"]),
  ];
}

export const secretNames = (playbook: Playbook): string[] => secretInputs(playbook).map(([name]) => name);

/** From now on, the values that the site has for these inputs are masked. */
export function maskInputs(
  { secrets, extraVars }: Pick<Site, "secrets" | "extraVars">,
  names: string[],
): void {
  for (const name of names) {
    const given = extraVars.get(name);
    const value = given instanceof Encrypted ? decryptValue(given) : given;
    if (value === undefined || value === null) continue;
    if (secretsNamedIn(toText(value)).length > 0) {
      const message = `"${name}" is given as the placeholder that hides it, and not as its value`;
      throw new Refusal({ message, hint: "give the value with -e @FILE, or leave it out to be asked" });
    }
    secrets.add(name, toText(value));
    if (Array.isArray(value)) for (const item of value) secrets.hide(toText(item));
  }
}

/** For a command that starts no run: the text, without the values of the secrets that are named. */
export function withoutInputs(text: string, extraVars: Dict, names: string[]): string {
  const secrets = new Secrets();
  maskInputs({ secrets, extraVars }, names);
  return secrets.mask(text);
}

/** The secret inputs that stand in what the undo of these plays needs. */
export function secretsToUndo({ changes, started }: RunState, plays: string[]): string[] {
  const names = [...changes.values()]
    .filter((record) => awaitsUndo(record) && plays.includes(record.intent.play))
    .flatMap(({ change }) => neededTexts(change).flatMap(secretsNamedIn));
  return [...new Set(names)].filter((name) => started?.secrets.includes(name));
}

/** `given`, with the secrets that the undo needs and that it lacks asked for. A wrong one is refused. */
export async function withSecretsToUndo(
  state: RunState,
  plays: string[],
  given: Dict,
  ask?: Operator["line"],
): Promise<Dict> {
  const all = withAnswers(given, state.started?.secrets ?? []);
  for (const name of secretsToUndo(state, plays).filter((one) => !all.has(one))) {
    if (!ask) {
      throw new Refusal({
        message: `undoing this run needs its secret input "${promptedName(name)}"`,
        hint: "give it with -e @FILE, or run this on a terminal",
      });
    }
    const answer = await ask(promptedName(name), false);
    if (answer === undefined) throw stoppedAtPrompt();
    all.set(name, answer);
  }
  return checkSecrets(state.started, all);
}
