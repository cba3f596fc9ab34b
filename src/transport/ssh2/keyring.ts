import { createPrivateKey, sign } from "node:crypto";
import { promisify } from "node:util";

import ssh2, { type ParsedKey } from "ssh2";
import { getOrCreate } from "../../base/get-or-create.ts";
import { textOf } from "../config/syntax.ts";
import type { Login } from "../login/login.ts";
import { passphraseQuestion, type Questions } from "../login/questions.ts";

import { agentSocket, type Identity, listAgent, type Signer } from "./agent.ts";

const PASSPHRASE_TRIES = 3;

export interface Identities {
  usable: Identity[];
  /** A key that needs a passphrase, which there is nobody to ask for. */
  locked?: string;
  /** Whether there may be keys that only the system's `ssh` can use. */
  incomplete: boolean;
}

interface KeyFile {
  file: string;
  text: string;
  /** The public half, if ssh2 knows the type. */
  key?: ParsedKey;
  sign?: Signer;
  encrypted: boolean;
}

/** The user's keys, each read, parsed and unlocked once for all hosts. */
export class Keyring {
  readonly #files = new Map<string, KeyFile>();
  readonly #agents = new Map<string, Promise<Identity[] | undefined>>();
  readonly #unlocked = new Map<string, Promise<Signer>>();

  async identitiesFor({ settings, questions, connectSeconds }: Login): Promise<Identities> {
    const socket = agentSocket(settings);
    const inAgent = socket
      ? await getOrCreate(this.#agents, socket, () => listAgent(socket, connectSeconds))
      : undefined;
    const files = settings
      .files("identityfile")
      .map((file) => getOrCreate(this.#files, file, () => readKeyFile(file)))
      .filter(({ text, key }) => text || key);

    const ready: Identity[] = [];
    const locked: (KeyFile & { key: ParsedKey })[] = [];
    for (const { key, ...file } of files) {
      if (!key) continue;
      const held = inAgent?.find((identity) => identity.key.getPublicSSH().equals(key.getPublicSSH()));
      const identity = file.sign ? { key, sign: file.sign } : held;
      if (identity) ready.push(identity);
      else if (file.encrypted) locked.push({ key, ...file });
    }
    const isNew = ({ key }: Identity) =>
      !ready.some((other) => other.key.getPublicSSH().equals(key.getPublicSSH()));
    const others = settings.get("identitiesonly") ? [] : (inAgent ?? []).filter(isNew);
    return {
      usable: [
        ...ready,
        ...others,
        ...(questions ? locked.map((file) => this.#onDemand(file, questions)) : []),
      ],
      locked: questions ? undefined : locked[0]?.file,
      // ssh2 silently leaves certificates and security keys out of an agent's list.
      incomplete:
        inAgent !== undefined || files.some(({ key, sign, encrypted }) => !key || !(sign || encrypted)),
    };
  }

  /** The passphrase is asked for only when a server has said that it would take the key. */
  #onDemand(file: KeyFile & { key: ParsedKey }, questions: Questions): Identity {
    const unlocked = () => getOrCreate(this.#unlocked, file.file, () => unlock(file, questions));
    return { key: file.key, sign: async (data, options) => (await unlocked())(data, options) };
  }
}

function parse(data: string | Buffer, passphrase?: string): ParsedKey | undefined {
  const [key] = [ssh2.utils.parseKey(data, passphrase)].flat();
  return key instanceof Error ? undefined : key;
}

function readKeyFile(file: string): KeyFile {
  const text = textOf(file);
  const whole = ssh2.utils.parseKey(text);
  const encrypted = whole instanceof Error && /encrypted/i.test(whole.message);
  const key = parse(text) ?? parse(publicHalf(text)) ?? parse(textOf(`${file}.pub`));
  return { file, text, key, encrypted, sign: key?.isPrivateKey() ? signerOf(key) : undefined };
}

/** OpenSSH's format keeps the public key in the clear, after the cipher, the key derivation and a count. */
function publicHalf(text: string): Buffer {
  const bytes = Buffer.from(text.replace(/-----.*-----/g, ""), "base64");
  try {
    let at = "openssh-key-v1\0".length;
    for (let field = 0; field < 3; field++) at += 4 + bytes.readUInt32BE(at);
    return bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4));
  } catch {
    return Buffer.alloc(0);
  }
}

/** ssh2's own `sign` has OpenSSL decode the key anew for every host, and holds up the event loop. */
function signerOf(key: ParsedKey): Signer {
  const secret = createPrivateKey(key.getPrivatePEM());
  const curve = /nistp(\d+)$/.exec(key.type)?.[1]?.replace("521", "512");
  const digest = key.type === "ssh-ed25519" ? null : `sha${curve ?? 1}`;
  return (data, { hash }) => promisify(sign)(hash ?? digest, data, secret);
}

async function unlock({ file, text }: KeyFile, questions: Questions): Promise<Signer> {
  for (let tries = 0; tries < PASSPHRASE_TRIES; tries++) {
    const passphrase = await questions.secret(passphraseQuestion(file));
    const key = parse(text, passphrase);
    if (key) return signerOf(key);
    questions.forget(passphraseQuestion(file));
    if (passphrase === "") break;
  }
  throw new WrongPassphrase(file);
}

export class WrongPassphrase extends Error {
  constructor(file: string) {
    super(`the passphrase did not open ${file}`);
  }
}
