import { randomBytes, scryptSync } from "node:crypto";
import { Refusal } from "../../base/errors/problem.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { decryptValue } from "../../base/vault/contents.ts";
import type { RunStarted, SecretHash } from "../../journal/events.ts";
import { promptedName } from "../../playbook/answers.ts";
import { convertInput } from "../../playbook/load/declared-input.ts";
import type { Input } from "../../playbook/model.ts";
import { toText } from "../../template/index.ts";

/** 32 MiB and about a tenth of a second a guess. Stored hashes depend on these. */
const COST = { N: 2 ** 15, r: 8, p: 1, maxmem: 64 * 1024 * 1024 };

export const newSalt = () => randomBytes(16).toString("base64");

export const hashOf = (value: Value, salt: string) =>
  scryptSync(toText(value), salt, 32, COST).toString("base64");

/** Undefined if the playbook has no secret input. */
export function hashSecrets(secrets: [string, Input["type"]][], values: Dict): RunStarted["secretHashes"] {
  const hashes = secrets.flatMap(([name, type]): [string, SecretHash][] => {
    const value = values.get(name) ?? null;
    const salt = newSalt();
    return value === null ? [] : [[name, { salt, hash: hashOf(value, salt), type }]];
  });
  return secrets.length > 0 ? Object.fromEntries(hashes) : undefined;
}

/** The value as the run had it, or undefined if the run had another. */
function asInRun(given: Value, recorded: SecretHash | undefined): Value | undefined {
  if (given instanceof Encrypted) return asInRun(decryptValue(given), recorded);
  if (!recorded) return given === null ? null : undefined;
  const converted = convertInput({ type: recorded.type, secret: true }, given);
  const fits = "value" in converted && hashOf(converted.value, recorded.salt) === recorded.hash;
  return fits ? converted.value : undefined;
}

/** `given`, with its secrets in their inputs' types. Refuses one that the run was not started with. */
export function checkSecrets(started: RunStarted | undefined, given: Dict): Dict {
  if (!started?.secretHashes) return given;
  const hashes = new Map(Object.entries(started.secretHashes));
  const checked = new Map(given);
  for (const name of started.secrets.filter((one) => given.has(one))) {
    const value = asInRun(given.get(name) ?? null, hashes.get(name));
    if (value === undefined) {
      throw new Refusal({
        message: `the secret "${promptedName(name)}" is not the one that run ${started.run} was started with`,
        hint: hashes.has(name)
          ? "nothing was done; give the value that it had then, even if it has been replaced since"
          : "nothing was done; the run was given none, so leave it out",
      });
    }
    checked.set(name, value);
  }
  return checked;
}
