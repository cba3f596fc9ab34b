import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Planned } from "../../../changes/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { type ArgsOf, field, flag, oneOf, text } from "../../fields.ts";
import { wantedAttributes } from "../../files/common/attributes.ts";
import { inspectPath, pathField, removal, requireParent } from "../../files/common/paths.ts";
import { write } from "../../files/common/write.ts";
import { defineModule } from "../../module.ts";
import { pathsIn } from "../repositories/files.ts";
import { armored, hasId, isArmored, keyIdIn, type PublicKey, readKeys } from "./openpgp.ts";
import { keysAt, someKeys } from "./source.ts";

const MAIN = "/etc/apt/trusted.gpg";

const fields = {
  id: field(
    "text",
    "The key's ID or fingerprint.",
    "8, or 16 to 40, hexadecimal digits, in quotes",
    (value) => (typeof value === "string" && keyIdIn(value) ? value : undefined),
  ).optional(),
  url: text("Where the host fetches it.").optional(),
  file: pathField("A file on the host that holds it.").optional(),
  data: text("The key itself, armored.").optional(),
  keyserver: text("A server that has it by its id.").optional(),
  keyring: pathField(`The keyring. The default is ${MAIN}, and a key in ${MAIN}.d also counts.`).optional(),
  state: oneOf(["present", "absent"], "Whether it is to be trusted.").default("present"),
  validate_certs: flag("Check the URL's certificate.").default(true),
};

type Args = ArgsOf<typeof fields>;

function lookUpUrl(server: string, id: string): string {
  const [, scheme = "hkp", place = ""] = /^(?:(\w+):\/\/)?(.*?)\/*$/s.exec(server) ?? [];
  const port = scheme === "hkp" && !/:\d+$/.test(place) ? ":11371" : "";
  return `${scheme.replace("hkp", "http")}://${place}${port}/pks/lookup?op=get&options=mr&search=0x${id}`;
}

async function offeredKeys(host: HostReader, { id, url, file, data, keyserver, validate_certs }: Args) {
  if (data) return someKeys(Buffer.from(data), "data");
  const place = file ?? url ?? (keyserver && id && lookUpUrl(keyserver, id));
  if (!place) throw new TaskFailure("apt_key needs url, file or data, or an id and its keyserver");
  const keys = await keysAt(host, place, validate_certs);
  // A key server may answer with more than it was asked for.
  return keyserver && id ? keys.filter((key) => hasId(key, id)) : keys;
}

async function openKeyring(host: HostReader, path: string) {
  const before = await inspectPath(host, path, { content: true, follow: true });
  const content = before.content ?? Buffer.alloc(0);
  const mode = before.type === "absent" ? () => 0o644 : undefined;
  const wanted = await wantedAttributes({ mode }, host);
  const becomes = (keys: PublicKey[]): Planned[] => {
    if (keys.length === 0 && path.startsWith(`${MAIN}.d/`)) return [removal(before)];
    requireParent(before);
    const bytes = Buffer.concat(keys.map((key) => key.bytes));
    const isText = bytes.length > 0 && (isArmored(content) || path.endsWith(".asc"));
    return write({ before, wanted }, isText ? Buffer.from(armored(bytes)) : bytes).changes;
  };
  return { keys: readKeys(content, path), becomes };
}

export const aptKey = defineModule({
  name: "apt_key",
  summary: "Has apt trust a signing key, or no longer.",
  notes:
    "It edits the keyring itself, so the host needs neither `apt-key` nor `gpg`. A keyring in the keybox format is refused. " +
    "Returns `id`, `short_id`, `fp`, `key_id`, and the IDs `before` and `after`.",
  example: "apt_key:\n  url: https://packages.local/site.asc\n  keyring: /etc/apt/keyrings/site.gpg",
  fields,
  effect: "changes",
  check: (given) =>
    ["url", "file", "data", "keyserver"].filter((name) => given.has(name)).length > 1
      ? "give only one of url, file, data and keyserver"
      : undefined,
  async inspect(written, { host }) {
    const args = { ...written, id: written.id && keyIdIn(written.id) };
    const own = await openKeyring(host, args.keyring ?? MAIN);
    const paths = args.keyring ? [] : await pathsIn(host, `${MAIN}.d`, /\.(gpg|asc)$/);
    const rest = await Promise.all(paths.map((path) => openKeyring(host, path)));
    const keyrings = [own, ...rest];
    const given = args.id ? undefined : await offeredKeys(host, args);
    const id = args.id ?? given?.[0]?.fingerprints[0].slice(-16) ?? "";
    const trusted = keyrings.flatMap(({ keys }) => keys);
    const idsOf = (keys: PublicKey[]) =>
      keys.flatMap((key) => key.fingerprints.map((one) => one.slice(id.length === 8 ? -8 : -16)));
    const result = {
      id: written.id ?? id,
      short_id: id.slice(-8),
      fp: id.slice(-16),
      key_id: id,
      before: idsOf(trusted),
    };
    const isIt = (key: PublicKey) => hasId(key, id);
    if (trusted.some(isIt) === (args.state === "present")) return { result };

    const others = (keys: PublicKey[]) => keys.filter((key) => !isIt(key));
    if (args.state === "absent") {
      const changes = keyrings.flatMap(({ keys, becomes }) => (keys.some(isIt) ? becomes(others(keys)) : []));
      return { result: { ...result, after: idsOf(others(trusted)) }, changes };
    }
    const offered = given ?? (await offeredKeys(host, args));
    if (!offered.some(isIt))
      throw new TaskFailure(`the key ${id} is not among those that were given: ${idsOf(offered).join(", ")}`);
    const { keys, becomes } = own;
    const kept = [...keys, ...offered.filter((key) => !keys.some((old) => hasId(old, key.fingerprints[0])))];
    return {
      result: { ...result, after: idsOf([...kept, ...rest.flatMap((one) => one.keys)]) },
      changes: becomes(kept),
    };
  },
  plan: (_, plan) => plan,
});
