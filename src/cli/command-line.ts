import type { Secrets } from "../base/secrets.ts";
import { quote } from "../base/shell.ts";

function withoutSecrets(word: string, secrets: Secrets): string {
  return secrets.mask(word).replace(/(ansible_\w*pass\w*"?\s*[=:]).*/s, "$1…");
}

function withoutWebhook(word: string, before?: string): string {
  return before === "--notify" && !word.startsWith("@")
    ? "URL"
    : word.replace(/^--notify=(?!@).*/s, "--notify=URL");
}

/** Short flags may be run together, as in `-vn`, and the last of them may take a value. */
function withoutDryRun(word: string): string[] {
  const rest = word.replace(/^-[nCyvDbkKJ]+/, (flags) => flags.replace(/[nC]/g, ""));
  return ["--dry-run", "--check"].includes(word) || (rest === "-" && rest !== word) ? [] : [rest];
}

/** The command line as it was typed, but for the dry run and any secret. */
export function commandLine(secrets: Secrets): string {
  const words = process.argv.slice(2).flatMap(withoutDryRun);
  const masked = words.map((word, at) => withoutSecrets(withoutWebhook(word, words[at - 1]), secrets));
  return ["runbook", ...masked.map((word) => (/^[\w.-]+=[\w./:,-]*$/.test(word) ? word : quote(word)))].join(
    " ",
  );
}

/** Hides secret arguments from `ps`, by setting the process title. */
export function hideSecretArguments(secrets: Secrets): void {
  if (process.argv.some((word) => withoutSecrets(word, secrets) !== word)) process.title = "runbook";
}
