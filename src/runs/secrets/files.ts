import { posix } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { HIDDEN, holdsKey, type Part, type Secrets, SHORTEST_DERIVED } from "../../base/secrets.ts";
import { holdsCredential, isCredentialName } from "../../base/text/credentials.ts";
import { decodeText } from "../../base/text/file.ts";
import { credentialsIn } from "../../base/values/credentials.ts";
import type { Site } from "../../engine/variables/site.ts";
import { variableSets } from "../../inventory/snapshot.ts";

/** Formats of keys that cannot be told by their content. */
const KEY_FILE = /\.(?:key|p8|pk8|p12|pfx|ppk|jks|keystore|keytab|keyring)$|^\.?(?:pgpass|vault_pass.*)$/i;
const OTHER_KEYS =
  /PGP PRIVATE KEY BLOCK|PuTTY-User-Key-File|AGE-SECRET-KEY-|LS0tLS1CRUdJTi[\w+/]{0,16}(?:QUklWQVRF|UFJJVkFUR|BSSVZBVE)/;

/**
 * Tells a text that has a secret input's value in it. A short one counts only as the whole text. Other masked
 * texts do not count, since a password may be a word that the playbook needs, such as a user's name.
 */
export function secretTextTest(secrets: Secrets): (text: string) => boolean {
  const isInput = ({ text, mask = text }: Part) => mask !== text && mask !== HIDDEN;
  return (whole) =>
    secrets.any &&
    secrets
      .split(whole)
      .some((part) => isInput(part) && (part.text.length >= SHORTEST_DERIVED || part.text === whole));
}

/** Of a binary file, the runs of printable characters. */
function textOf(bytes: Buffer, path: string): string {
  try {
    return decodeText(bytes, path);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return (bytes.toString("latin1").match(/[ -~]{12,}/g) ?? []).join("\n");
  }
}

/** Tells a file that holds a private key, a known secret or a plain credential, or is named as one. */
export function secretFileTest(site: Site): (path: string, bytes: Buffer) => boolean {
  let credentials: string[] | undefined;
  const ofVariables = () =>
    [site.extraVars, ...variableSets(site.inventory)]
      .flatMap((set) => [...set].flatMap(([name, value]) => credentialsIn(name, value)))
      .filter((text) => text.length >= SHORTEST_DERIVED);
  return (path, bytes) => {
    const name = posix.basename(path);
    if (KEY_FILE.test(name) || isCredentialName(name.replace(/\.txt$/, ""))) return true;
    const text = textOf(bytes, path);
    if (
      holdsKey(text) ||
      OTHER_KEYS.test(text) ||
      holdsCredential(/\.(ba)?sh$/.test(name) ? `#!\n${text}` : text)
    )
      return true;
    credentials ??= [...new Set(ofVariables())];
    if (credentials.some((one) => bytes.includes(one))) return true;
    return site.secrets.any && [text, bytes.toString()].some((one) => site.secrets.mask(one) !== one);
  };
}
