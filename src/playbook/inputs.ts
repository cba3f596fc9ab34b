import { type Problem, Refusal, stoppedAtPrompt } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { LIMITS } from "../base/limits.ts";
import { readTextFile } from "../base/text/file.ts";
import { Withheld } from "../base/values/credentials.ts";
import { Encrypted } from "../base/values/encrypted.ts";
import type { Dict, Value } from "../base/values/value.ts";
import { decryptValue, isLocked, openTextOrPassOver, sealVariables } from "../base/vault/contents.ts";
import { toText } from "../template/index.ts";
import { parseYaml } from "../yaml/yaml.ts";
import { type Ask, isAnswer } from "./answers.ts";
import { parseKeyValues } from "./grammar/key-values.ts";
import { wordsInTags } from "./lint/templates.ts";
import { convertInput } from "./load/declared-input.ts";
import type { LoadedPlaybook } from "./load/load.ts";
import type { Input } from "./model.ts";
import { pathFrom } from "./paths.ts";

const FORMS = "write -e name=value, -e 'name=\"two words\"', -e '{\"name\": 1}' or -e @file";
const TRIES = 3;

/** The text may hold secrets, so an error gives the place and quotes nothing. */
function parseMapping(text: string, source: string, file?: string): Dict {
  let value: Value;
  try {
    value = parseYaml(text, source).value;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { line, column } = error.problems[0]?.place ?? {};
    throw new Refusal({
      message: `${source} is not valid YAML or JSON${file || !column ? "" : `, at column ${column}`}`,
      place: file === undefined ? undefined : { file, line, column },
      hint: "look for a key given twice, a missing quote, or a value that needs quotes",
    });
  }
  if (value === null || value instanceof Map) return value ?? new Map();
  throw new Refusal({ message: `${source} must hold a mapping of names to values`, hint: FORMS });
}

function parseFlag(flag: string, source: string): Dict {
  if (flag.startsWith("@")) {
    const file = pathFrom(process.cwd(), flag.slice(1));
    const opened = openTextOrPassOver(readTextFile(file, LIMITS.playbookBytes), file);
    return sealVariables(parseMapping(opened.text, file, file), opened);
  }
  if (/^\s*[[{]/.test(flag)) return parseMapping(flag, source);
  const { pairs, rest, balanced } = parseKeyValues(flag);
  if (!balanced) throw new Refusal({ message: `a quote in ${source} is never closed`, hint: FORMS });
  if (rest !== "")
    throw new Refusal({ message: `${source} holds a word that is no name=value`, hint: FORMS });
  return pairs;
}

/** The values of the `-e` flags; a later one wins. */
export function parseExtraVars(flags: string[]): Dict {
  const source = (index: number) => (flags.length > 1 ? `-e number ${index + 1}` : "-e");
  return new Map(flags.flatMap((flag, index) => [...parseFlag(flag, source(index))]));
}

function unusedNames({ name: playbook, inputs, usage }: LoadedPlaybook, extraVars: Dict): Problem[] {
  if (!inputs) return [];
  const inOtherValues = wordsInTags(extraVars.values());
  const declared = [...inputs.keys()];
  return [...extraVars.keys()].map(String).flatMap((name) => {
    if (inputs.has(name) || usage.mentioned.has(name) || inOtherValues.has(name)) return [];
    if (name.startsWith("ansible_") || isAnswer(name)) return [];
    const near = didYouMean(name, declared);
    // A file that is chosen during the run may read it, so only a near miss is surely a mistake.
    if (usage.incomplete && !near) return [];
    const hint = near ?? `its inputs are: ${declared.join(", ") || "none"}`;
    return { message: `${playbook} has no input "${name}"`, hint };
  });
}

function check(name: string, input: Input, given: Value): { value: Value } | Problem {
  if (given instanceof Encrypted) {
    if (input.secret) return check(name, input, decryptValue(given));
    const hint = "declare it with secret: true, or give it unencrypted";
    return { message: `the input "${name}" is no secret, so its value would be shown and recorded`, hint };
  }
  if (given === null && input.default === null) return { value: null };
  const result = convertInput(input, given);
  if ("value" in result) return result;
  const shown = input.secret ? "" : `, not "${toText(given).slice(0, 80)}"`;
  return {
    message: `the input "${name}" must be ${result.expected}${shown}`,
    hint: result.hint ?? input.help,
  };
}

async function askFor(name: string, input: Input, ask?: Ask): Promise<{ value: Value } | Problem> {
  const question = input.help ? `${name} (${input.help.trim().replace(/\.$/, "")})` : name;
  let problem: Problem | undefined;
  for (let tries = 0; tries < TRIES; tries++) {
    const answer = await ask?.(problem ? `${problem.message}\n${question}` : question, !input.secret);
    if (ask && answer === undefined) throw stoppedAtPrompt();
    if (!answer) break;
    const result = check(name, input, answer);
    if ("value" in result) return result;
    problem = result;
  }
  const how = input.secret ? "-e @FILE, or run on a terminal to be asked" : `-e ${name}=VALUE`;
  return (
    problem ?? {
      message: `the input ${question.replace(name, `"${name}"`)} is missing`,
      hint: `give it with ${how}`,
      lacks: "variable",
    }
  );
}

/** What is wrong with the values that were given, whatever is still missing. */
export function problemsOfGiven(playbook: LoadedPlaybook, extraVars: Dict): Problem[] {
  const invalid = [...(playbook.inputs ?? [])].flatMap(([name, input]) => {
    const given = extraVars.get(name);
    const isUnknown = given instanceof Withheld || (given instanceof Encrypted && isLocked(given));
    const result = given === undefined || isUnknown ? undefined : check(name, input, given);
    return result && "message" in result ? result : [];
  });
  return [...unusedNames(playbook, extraVars), ...invalid];
}

/** All extra variables and every input, converted and checked. A missing input is asked for. */
export async function resolveInputs(playbook: LoadedPlaybook, extraVars: Dict, ask?: Ask): Promise<Dict> {
  const values: Dict = new Map(extraVars);
  const problems = problemsOfGiven(playbook, extraVars);
  for (const [name, input] of playbook.inputs ?? []) {
    const known = extraVars.has(name) ? extraVars.get(name) : input.default;
    const withheld = known instanceof Withheld;
    const given = withheld ? undefined : known;
    // Do not prompt for inputs if the run will be refused anyway.
    const asker = problems.length > 0 ? undefined : ask;
    const result =
      given === undefined
        ? await askFor(name, withheld ? { ...input, secret: true } : input, asker)
        : check(name, input, given);
    if ("value" in result) values.set(name, result.value);
    else if (given === undefined) problems.push(result);
  }
  if (problems.length > 0) throw new Refusal(problems);
  return values;
}
