import { join } from "node:path";
import { Refusal } from "../../../src/base/errors/problem.ts";
import type { Value } from "../../../src/base/values/value.ts";
import { TemplateError } from "../../../src/template/index.ts";
import { repr } from "../../../src/template/python/text.ts";
import { tools } from "../../lab/tools.ts";
import { VARIABLES } from "./variables.ts";

/** Python's `repr` of a result, or null for an error. */
export type Answer = string | null;

// Ansible runs on the Python that came with it, which its first line names.
const ANSIBLE_PYTHON = 'exec "$(sed -n "1s/^#!//p" "$(command -v ansible)")" "$@"';

const CONDA = {
  ansible: ["ansible-core=2.20"],
  collections: ["ansible=13", "netaddr", "jmespath", "passlib"],
};

export async function ask(
  reference: "jinja" | "ansible" | "collections" | "regex" | "yaml",
  cases: string[][],
): Promise<Answer[]> {
  const script = [join(import.meta.dirname, "oracle.py"), reference];
  const options = {
    input: `{"variables": ${VARIABLES}, "cases": ${JSON.stringify(cases)}}`,
    env: { LC_ALL: "C.UTF-8" },
  };
  const { code, stdout, stderr } =
    reference in CONDA
      ? await (await tools({ conda: CONDA[reference] })).run(
          ["sh", "-c", ANSIBLE_PYTHON, "sh", ...script],
          options,
        )
      : await (await tools({ debian: ["python3-jinja2", "python3-yaml"] })).run(
          ["python3", ...script],
          options,
        );
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Sorts cases by how our answer stands to the reference's. An error that is no clear refusal is thrown. */
export function compare(cases: string[][], answers: Answer[], ours: (...input: string[]) => Value) {
  const tally = {
    same: 0,
    bothRefuse: 0,
    refused: [] as string[],
    accepted: [] as string[],
    different: [] as string[],
  };
  for (const [at, input] of cases.entries()) {
    const theirs = answers[at];
    const note = (ourAnswer: string) => `${JSON.stringify(input)}: ${ourAnswer}, reference ${theirs}`;
    try {
      const answer = repr(ours(...input));
      if (answer === theirs) tally.same++;
      else tally[theirs === null ? "accepted" : "different"].push(note(answer));
    } catch (error) {
      if (!(error instanceof TemplateError || error instanceof Refusal))
        throw new Error(note("crash"), { cause: error });
      if (theirs === null) tally.bothRefuse++;
      else tally.refused.push(note(error.message));
    }
  }
  return tally;
}
