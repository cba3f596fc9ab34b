import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { queryRpm } from "../../../changes/packages/managers/rpm.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { flag, oneOf, text, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { armored, hasId, keyIdIn, type PublicKey, readKeys } from "./openpgp.ts";
import { keysAt } from "./source.ts";

const subjectOf = ({ fingerprints: [own] }: PublicKey) => `rpm key ${own}`;

async function importedKeys(host: HostReader): Promise<PublicKey[]> {
  const rows = await queryRpm(host, "%{DESCRIPTION}\\n", ["gpg-pubkey"]);
  const blocks = rows.join("\n").split(/(?=-----BEGIN PGP)/);
  // One that is too old to be read cannot be the key that is asked for, which was.
  return blocks.flatMap((block) => {
    try {
      return readKeys(Buffer.from(block), "rpm's database");
    } catch (error) {
      if (error instanceof TaskFailure) return [];
      throw error;
    }
  });
}

/** Sets `keys`, or exits. rpm lists nothing, and exits with 0, when it cannot open its database. */
const LIST_KEYS = sh`keys=$(LC_ALL=C rpm -qa gpg-pubkey 2>&1) && ! printf '%s\\n' "$keys" | grep -q ^error: || { printf '%s\\n' "$keys" >&2; exit 1; }`;

function setKey(key: PublicKey, imports: boolean): PlannedSetting {
  // rpm names a key by the end of its fingerprint, or from version 6 by all of it.
  const own = key.fingerprints[0].toLowerCase();
  const entries = sh`printf '%s\\n' "$keys" | grep -E ${`^gpg-pubkey-(${own.slice(0, -8)})?${own.slice(-8)}-`}`;
  const read = sh`${LIST_KEYS}; if ${entries} >/dev/null; then echo trusted; else echo absent; fi`;
  const add = sh`file=$(mktemp) || exit; printf %s ${armored(key.bytes)} >"$file"; rpm --import "$file"; rm -f "$file"; [ "$(${read})" = trusted ]`;
  const drop = sh`${LIST_KEYS}; rpm --erase --allmatches $(${entries}) && [ "$(${read})" = absent ]`;
  const [from, to] = imports ? ["absent", "trusted"] : ["trusted", "absent"];
  return {
    kind: "setting",
    subject: subjectOf(key),
    from,
    to,
    read,
    apply: imports ? add : drop,
    restore: imports ? drop : add,
  };
}

export const rpmKey = defineModule({
  name: "rpm_key",
  summary: "Has rpm trust a signing key, or no longer.",
  notes: "The plan names each key by its fingerprint. A URL is fetched with the host's `curl`.",
  example: "rpm_key:\n  key: /etc/pki/rpm-gpg/site.asc",
  fields: {
    key: text("A file on the host, a URL, or the ID of a key that rpm has."),
    state: oneOf(["present", "absent"], "Whether it is to be trusted.").default("present"),
    fingerprint: textList("Fingerprints that must be among those of the file.").default([]),
    validate_certs: flag("Check the URL's certificate.").default(true),
  },
  effect: "changes",
  async inspect({ key, state, fingerprint, validate_certs }, { host }) {
    const id = keyIdIn(key);
    const [imported, offered] = await Promise.all([
      importedKeys(host),
      id ? [] : keysAt(host, key, validate_certs),
    ]);
    const isTrusted = (one: PublicKey) => {
      const planned = host.planned(subjectOf(one));
      return planned ? planned === "trusted" : imported.some((other) => hasId(other, one.fingerprints[0]));
    };
    const ids = id ? [id] : offered.slice(0, 1).map(({ fingerprints }) => fingerprints[0]);
    const held = [...imported, ...offered].filter(
      (one) => ids.some((wanted) => hasId(one, wanted)) && isTrusted(one),
    );
    if (state === "absent") return held.slice(0, 1).map((one) => setKey(one, false));
    if (id && held.length === 0)
      throw new TaskFailure(`rpm does not have the key ${id}: give its file or URL`);

    const missing = offered.filter((one) => !isTrusted(one));
    const all = offered.flatMap(({ fingerprints }) => fingerprints);
    const unmet = missing.length > 0 && fingerprint.find((one) => !all.includes(keyIdIn(one) ?? ""));
    if (unmet)
      throw new TaskFailure(`${key} has no key with the fingerprint ${unmet}; it has ${all.join(", ")}`);
    return missing.map((one) => setKey(one, true));
  },
  plan: (_, changes) => ({ result: {}, changes }),
});
