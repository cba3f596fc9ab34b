import { fail } from "../../error.ts";
import type { Named } from "../../library/builtin.ts";
import { toText } from "../../python/text.ts";
import type { Scope } from "../../scope.ts";
import { environmentVariable, readEnvironment } from "../outside.ts";

const CREDENTIALS = ["token", "password", "secret_id", "jwt"];

export const HASHI_OPTIONS = [
  ...["secret", "return_format", "as", "url", "namespace", "ca_cert", "cacert", "validate_certs", "timeout"],
  ...["retries", "retry_action", "proxies", "auth_method", "mount_point", "token_path", "token_file"],
  ...["token_validate", "username", "role_id", ...CREDENTIALS],
];

const ALIASES: Record<string, string> = { return_format: "as", ca_cert: "cacert" };

/** The variables of Vault's own client, which count last. */
const OF_CLIENT: Record<string, string> = {
  url: "VAULT_ADDR",
  ca_cert: "VAULT_CACERT",
  namespace: "VAULT_NAMESPACE",
  token: "VAULT_TOKEN",
  token_path: "HOME",
};

export type HashiOptions = (name: string) => string | undefined;

function optionsInTerm(term: string): Map<string, string> {
  const options = new Map<string, string>();
  for (const [index, word] of term.trim().split(/\s+/).entries()) {
    // No word is quoted in an error, since it may be a token.
    const [, name = index === 0 ? "secret" : "", value = word] = /^([^=]*)=(.*)$/.exec(word) ?? [];
    if (!HASHI_OPTIONS.includes(name))
      fail(
        `word ${index + 1} of the hashi_vault lookup is not one of its options`,
        `write name=value, with ${HASHI_OPTIONS.join(", ")}`,
      );
    if (options.has(name)) fail(`the hashi_vault lookup is given ${name} twice`);
    options.set(name, value);
  }
  return options;
}

/** Each from the term, a keyword, a variable, the environment or ansible.cfg, in the collection's order. */
export function hashiOptions(term: string, named: Named, scope: Scope): HashiOptions {
  const inTerm = optionsInTerm(term);
  return (name) => {
    const alias = ALIASES[name] ?? name;
    const short = name === "url" ? "addr" : name;
    // A resume must ask the same server, but may log in as somebody else.
    const read = (variable: string) =>
      name === "url" || name === "namespace"
        ? readEnvironment(variable, scope)
        : environmentVariable(variable);
    const value =
      inTerm.get(name) ??
      inTerm.get(alias) ??
      named.get(name) ??
      named.get(alias) ??
      scope.get(`ansible_hashi_vault_${short}`) ??
      scope.get(`ansible_hashi_vault_${name}`) ??
      read(`ANSIBLE_HASHI_VAULT_${short.toUpperCase()}`) ??
      scope.config?.hashiVault?.[name] ??
      (OF_CLIENT[name] && read(OF_CLIENT[name]));
    const text = value === undefined ? undefined : toText(value) || undefined;
    if (text && CREDENTIALS.includes(name)) scope.hide?.(text);
    return text;
  };
}
