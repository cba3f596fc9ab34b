import { randomBytes } from "node:crypto";
import { Refusal, stoppedAtPrompt } from "../base/errors/problem.ts";
import { Withheld } from "../base/values/credentials.ts";
import type { Dict } from "../base/values/value.ts";
import type { Playbook, Prompt } from "./model.ts";

// An answer to `vars_prompt` is kept like an input, under a name of its own, since two plays may ask for one variable.

export type Ask = (prompt: string, echo: boolean) => Promise<string | undefined>;

const ANSWER = /^runbook_answer_d?\d+_/;
const TRIES = 3;

export const answerName = (play: string, name: string) => `runbook_answer_${play}_${name}`;
export const saltName = (answer: string) => `${answer}__salt`;
export const isAnswer = (name: string) => ANSWER.test(name);
/** The name that the operator knows a variable by. */
export const promptedName = (name: string) => name.replace(ANSWER, "");

export const promptsOf = ({ detect, plays }: Playbook): Prompt[] =>
  [...detect, ...plays].flatMap(({ prompts }) => prompts);

async function askFor({ name, question, secret, confirm, place }: Prompt, ask: Ask): Promise<string> {
  const line = async (text: string) => {
    const answer = await ask(text, !secret);
    if (answer === undefined) throw stoppedAtPrompt();
    return answer;
  };
  for (let tries = 0; tries < TRIES; tries++) {
    const answer = await line(tries > 0 ? `The two answers differ.\n${question}` : question);
    if (!confirm || answer === (await line(`Again: ${question}`))) return answer;
  }
  throw new Refusal({ message: `the two answers for "${name}" differ`, place });
}

function unanswered({ name, secret, place }: Prompt): Refusal {
  const how = secret ? `-e @FILE, with ${name} in it` : `-e ${name}=VALUE`;
  return new Refusal({
    message: `vars_prompt asks for "${name}", and there is no terminal to ask at`,
    place,
    hint: `give it with ${how}`,
    lacks: "variable",
  });
}

/** Asks what `-e` does not give. A prompt that takes its default gets no answer. */
export async function askPrompts(playbook: Playbook, extraVars: Dict, ask?: Ask): Promise<Dict> {
  const answers: Dict = new Map();
  for (const prompt of promptsOf(playbook)) {
    const { name, answer, hasDefault, saltSize } = prompt;
    const given = extraVars.get(name);
    if (given === undefined && !ask && !hasDefault) throw unanswered(prompt);
    const value = given === undefined ? ask && (await askFor(prompt, ask)) : given;
    if (value !== undefined && (value !== "" || !hasDefault)) answers.set(answer, value);
    if (saltSize) answers.set(saltName(answer), randomBytes(saltSize).toString("hex").slice(0, saltSize));
  }
  return answers;
}

/** For a resume: asks again for the secret answers that the run `had`, unless `extraVars` have them. */
export async function askAgain(playbook: Playbook, extraVars: Dict, had: string[], ask?: Ask): Promise<void> {
  for (const prompt of promptsOf(playbook)) {
    const { name, answer } = prompt;
    const known = extraVars.get(answer);
    if (known instanceof Withheld || (known === undefined && had.includes(answer))) {
      if (!ask) throw unanswered({ ...prompt, secret: true });
      extraVars.set(answer, await askFor({ ...prompt, secret: true, confirm: false }, ask));
    }
    const value = extraVars.get(answer);
    if (value !== undefined && extraVars.get(name) instanceof Withheld) extraVars.set(name, value);
  }
}

/** `-e NAME` for a run that is taken up again stands for its secret answers of that name. */
export function withAnswers(given: Dict, secrets: readonly string[]): Dict {
  const all = new Map(given);
  for (const answer of secrets.filter((one) => isAnswer(one) && !given.has(one))) {
    const value = given.get(promptedName(answer));
    if (value !== undefined) all.set(answer, value);
  }
  return all;
}
