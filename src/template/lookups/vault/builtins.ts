import { createHash } from "node:crypto";
import { Encrypted } from "../../../base/values/encrypted.ts";
import type { Value } from "../../../base/values/value.ts";
import { wasInline } from "../../../base/vault/contents.ts";
import { decrypt, encrypt, isEncrypted, parseEnvelope } from "../../../base/vault/format.ts";
import { fail } from "../../error.ts";
import { currentScope, drawBits } from "../../evaluation.ts";
import { type Builtin, type Builtins, builtin } from "../../library/builtin.ts";
import { asString, isTrue } from "../../python/kinds.ts";
import { isVaultedFile } from "../files.ts";

const bytesOf = (value: Value) => Buffer.from(asString(value));

function vault(
  data: Value,
  secret: Value,
  salt: Value = null,
  id: Value = "filter_default",
  wrap: Value = false,
) {
  if (isTrue(wrap))
    fail("vault's wrap_object is not supported", "write !vault | before the text that it gives");
  if (secret === "") fail("the vault filter's password is empty");
  // Drawn, so that a resume writes the same ciphertext.
  const drawn = () =>
    createHash("sha256")
      .update(`${drawBits("random")}`)
      .digest();
  return encrypt(bytesOf(data), bytesOf(secret), asString(id), isTrue(salt) ? bytesOf(salt) : drawn());
}

function unvault(data: Value, secret: Value): Value {
  const text = data instanceof Encrypted && data.form === "text" ? data.ciphertext() : asString(data);
  if (!isEncrypted(text)) return text;
  const envelope = parseEnvelope(text);
  if (typeof envelope === "string") return fail(`unvault cannot read its input: ${envelope}`);
  const plain =
    decrypt(envelope, bytesOf(secret))?.toString() ?? fail("unvault's password does not open its input");
  currentScope().conceal?.(plain);
  return plain;
}

const takingEncrypted = (plain: Builtin): Builtin => ({ ...plain, takesEncrypted: true });

export const vaultFilters: Builtins = {
  vault: builtin("secret salt? vault_id? wrap_object?", vault),
  unvault: takingEncrypted(builtin("secret vault_id?", unvault)),
};

export const vaultTests: Builtins = {
  vault_encrypted: takingEncrypted(builtin("", (value) => value instanceof Encrypted || wasInline(value))),
  vaulted_file: builtin("", (path) => isVaultedFile(asString(path), currentScope())),
};
