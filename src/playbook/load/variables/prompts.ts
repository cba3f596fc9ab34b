import type { Dict } from "../../../base/values/value.ts";
import { toText } from "../../../template/index.ts";
import { answerName, saltName } from "../../answers.ts";
import { type Given, readKeywords } from "../../grammar/keyword-kinds.ts";
import { PROMPT } from "../../grammar/keywords.ts";
import type { Prompt } from "../../model.ts";
import type { Context } from "../context.ts";
import type { Located } from "../located.ts";
import { tryStatic } from "../static-render.ts";

const SALT_SIZES = { sha512_crypt: 16, sha256_crypt: 16, md5_crypt: 8 };

/** The play's variables that stand for one prompt: its own, written in terms of the answer, and what that needs. */
function variablesOf(name: string, answer: string, given: Given<typeof PROMPT>): Dict {
  const vars: Dict = new Map();
  let expression = answer;
  if (given.default !== undefined) {
    vars.set(`runbook_default_${name}`, given.default);
    expression += ` | default(runbook_default_${name} | string)`;
  }
  if (given.salt !== undefined) vars.set(saltName(answer), given.salt);
  if (given.encrypt)
    expression += ` | password_hash('${given.encrypt.replace("_crypt", "")}', ${saltName(answer)})`;
  return vars.set(name, `{{ ${expression} }}`);
}

export function readPrompts(list: Located | undefined, play: string, context: Context) {
  const prompts: Prompt[] = [];
  const vars: Dict = new Map();
  for (const at of list?.oneOrMany() ?? []) {
    const given = readKeywords(at, PROMPT, "a prompt");
    const { name, encrypt, private: secret = true, confirm = false } = given;
    if (at.value instanceof Map && !at.get("name")?.value)
      at.refuse('the prompt has no "name"', "name its variable");
    if (name === undefined) continue;
    at.session.usage.mentioned.add(name);
    const shown = (text: string) => toText(tryStatic(at, text, context).value ?? text);
    const hasDefault = given.default !== undefined;
    const offered = hasDefault && !secret ? ` [${shown(toText(given.default ?? ""))}]` : "";
    const answer = answerName(play, name);
    const saltSize =
      encrypt && given.salt === undefined ? (given.salt_size ?? SALT_SIZES[encrypt]) : undefined;
    const question =
      shown(given.prompt ?? name)
        .trim()
        .replace(/:$/, "") + offered;
    prompts.push({ name, answer, question, hasDefault, secret, confirm, saltSize, place: at.place });
    for (const [key, value] of variablesOf(name, answer, given)) vars.set(key, value);
  }
  return { prompts, vars };
}
