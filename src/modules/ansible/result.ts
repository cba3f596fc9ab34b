import { TaskFailure } from "../../base/errors/task-failure.ts";
import { holdsKey } from "../../base/secrets.ts";
import { AS_WRITTEN } from "../../base/values/run-notes.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { readAnswer, says } from "../../changes/ansible/answer.ts";
import { hunks } from "../../changes/path/hunks.ts";
import { Unreachable } from "../../host/visit.ts";
import { dumpJson, toText } from "../../template/index.ts";
import type { Plan } from "../module.ts";

/** A host may not say how it is to be reached, or as whom. */
const CONNECTION_FACT =
  /^ansible_(host|port|user|connection|password|private_key(_file)?|(ssh(?!_host_key)|become|sudo|su)(_.*)?|.*_interpreter)$/;

/** Throws if the answer is no result, or says that the host could not be reached. */
export function resultIn(answer: string): Dict {
  const result = readAnswer(answer);
  if (!result) throw new TaskFailure("Ansible's answer cannot be read");
  if (says(result, "unreachable"))
    throw new Unreachable(toText(result.get("msg") ?? "Ansible gave no reason"));
  const facts = result.get("ansible_facts");
  // Each task has an Ansible of its own, which would report this every time.
  if (facts instanceof Map && facts.delete("discovered_interpreter_python") && facts.size === 0)
    result.delete("ansible_facts");
  return result;
}

function factsIn(result: Dict): Dict | undefined {
  const given = result.get("ansible_facts");
  if (!(given instanceof Map) || says(result, "failed")) return undefined;
  const kept = new Map([...given].filter(([name]) => !CONNECTION_FACT.test(String(name))));
  return new Map([["ansible_facts", new Map([[AS_WRITTEN, kept]])]]);
}

export function planOf(result: Dict): Plan {
  const warnings = [result.get("warnings") ?? []]
    .flat()
    .map(toText)
    .filter((text) => !/discovered Python interpreter/.test(text));
  const display =
    warnings.length > 0 ? { text: warnings.map((text) => `Ansible warns: ${text}`).join("\n") } : undefined;
  return { result: Object.fromEntries(result), facts: factsIn(result), display };
}

function sideOf(value: Value | undefined): Buffer {
  const isText = value === undefined || value === null || typeof value === "string";
  return Buffer.from(
    isText ? (value ?? "") : `${dumpJson(value, { margin: "  ", sortKeys: true, ascii: false })}\n`,
  );
}

/** The module's diff, which is one or a list of them: texts before and after, or one that it has prepared. */
export function diffIn(result: Dict): string | undefined {
  const parts = [result.get("diff") ?? []].flat().flatMap((diff) => {
    if (!(diff instanceof Map)) return [];
    const sides = [sideOf(diff.get("before")), sideOf(diff.get("after"))] as const;
    const prepared = toText(diff.get("prepared") ?? "").trimEnd();
    if ([...sides, prepared].some((text) => holdsKey(`${text}`))) return [];
    // Credentials are looked for in the lines of a diff, which start with a mark.
    return [hunks(...sides) ?? "", prepared.replace(/^(?=[^-+ @])/gm, " ")];
  });
  return parts.filter(Boolean).join("\n") || undefined;
}
