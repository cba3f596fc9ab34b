import { type Secrets, SHORTEST_DERIVED } from "../../base/secrets.ts";
import { credentialsIn } from "../../base/values/credentials.ts";
import type { Key, Value } from "../../base/values/value.ts";
import { isTemplate } from "../../template/index.ts";

/** The lists and mappings that have been searched, with their names. Every host may read one large table. */
const searched = new WeakMap<object, { name: Key; secrets: Secrets }>();

/** From now on, what stands under a credential's name in the variable is masked, so no journal has it. */
export function hideCredentialsIn(name: Key, value: Value, secrets: Secrets): void {
  if (typeof value === "object" && value !== null) {
    const last = searched.get(value);
    if (last?.name === name && last.secrets === secrets) return;
    searched.set(value, { name, secrets });
  }
  for (const text of credentialsIn(name, value))
    if (text.length >= SHORTEST_DERIVED && !isTemplate(text)) secrets.hide(text);
}
