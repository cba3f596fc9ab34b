import { ON_FIRST_MACHINE } from "../../playbook/sources.ts";

// A secret that cannot be put back in a playbook's text becomes a template, which stops the run if it is read.

const PREFIX = "runbook_withheld_";

/** `name` is that of the variable which the secret is in, if it is in one. */
export const withheldText = (name = "") => `{{ ${PREFIX}${name} }}`;

export const isWithheldText = (text: string) => text.startsWith(`{{ ${PREFIX}`);

/** Undefined for any variable but the one that such a template reads. */
export function withheldBy(variable: string): { why: string; advice: string } | undefined {
  if (!variable.startsWith(PREFIX)) return undefined;
  const name = variable.slice(PREFIX.length);
  const why = "was not stored, and is no longer where the playbook had it";
  return name === ""
    ? { why: `a secret that is written in a task ${why}`, advice: ON_FIRST_MACHINE }
    : { why: `the secret in "${name}" ${why}`, advice: "Give it with -e @FILE, and try again." };
}
