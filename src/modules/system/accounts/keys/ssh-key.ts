import { posix } from "node:path";
import { TaskFailure } from "../../../../base/errors/task-failure.ts";
import { sh } from "../../../../base/shell.ts";
import { traitsOf } from "../../../../changes/change.ts";
import type { PlannedPath } from "../../../../changes/path/change.ts";
import type { PathInfo } from "../../../../host/reader.ts";
import { outputOf } from "../../../../host/replies/output.ts";
import type { Context, Result } from "../../../module.ts";
import type { Account } from "../database.ts";
import { resolveSafely } from "../home.ts";
import type { UserArgs } from "../user-fields.ts";

type Pair = Record<"private" | "public", string>;

export interface SshKey {
  folder: PathInfo;
  files: Record<keyof Pair, PathInfo>;
  /** If a new one is to be written. */
  pair?: Pair;
  result: Result;
}

/** The key is made here, so that the plan has it and no command line has its passphrase. */
async function generate(args: UserArgs, comment: string): Promise<Pair> {
  const { utils } = (await import("ssh2")).default;
  const { ssh_key_type: type, ssh_key_passphrase: passphrase } = args;
  const bits = args.ssh_key_bits || (type === "rsa" ? 3072 : 256);
  if (type === "rsa" ? bits < 1024 || bits > 16_384 : type === "ecdsa" && ![256, 384, 521].includes(bits))
    throw new TaskFailure("ssh_key_bits must be from 1024 to 16384 for rsa, and 256, 384 or 521 for ecdsa");
  const options = { bits, comment, ...(passphrase && { passphrase, cipher: "aes256-ctr", rounds: 16 }) };
  for (;;) {
    const pair = await new Promise<Pair>((resolve, reject) =>
      // The library's types have an overload for each type of key, and the options of rsa cover the others.
      utils.generateKeyPair(type as "rsa", options, (error, made) => (error ? reject(error) : resolve(made))),
    );
    // ssh2 spoils an ed25519 key that begins with a zero byte.
    if (!(utils.parseKey(pair.public) instanceof Error)) return pair;
  }
}

export async function inspectSshKey(
  args: UserArgs,
  home: string,
  { host, recorded }: Context,
): Promise<SshKey> {
  const written = posix.resolve(home, args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`);
  const path = posix.join(await resolveSafely(host, posix.dirname(written)), posix.basename(written));
  const [folder, secret, open, machine] = await Promise.all([
    host.path(posix.dirname(path)),
    host.path(path, { content: true }),
    host.path(`${path}.pub`, { content: true }),
    host.run(sh`exec uname -n`),
  ]);
  // A private key whose public half was never written is of no use.
  const wasCutShort = open.type === "absent" && recorded.some(({ change }) => traitsOf(change).path === path);
  const isDue = args.force || wasCutShort || (secret.type === "absent" && open.type === "absent");
  const obstacle = isDue && [secret, open].find(({ type }) => type !== "absent" && type !== "file");
  if (obstacle)
    throw new TaskFailure(`${obstacle.path} is a ${obstacle.type}, and is not replaced with a key`);
  const comment =
    args.ssh_key_comment ?? `ansible-generated on ${outputOf(machine, "read the host's name").trim()}`;
  const pair = isDue ? await generate(args, comment) : undefined;
  const linked =
    open.type === "link" ? await host.path(await resolveSafely(host, open.path), { content: true }) : open;
  const publicKey = pair?.public ?? linked.content?.toString().trim();
  const { stdout, stderr, code } = await host.run(
    publicKey ? sh`printf '%s\\n' ${publicKey} | ssh-keygen -l -f -` : sh`exec ssh-keygen -l -f ${path}`,
  );
  const fingerprint = `${code === 0 ? stdout : stderr}`.trim();
  const result = { ssh_key_file: written, ssh_public_key: publicKey ?? null, ssh_fingerprint: fingerprint };
  return { folder, files: { private: secret, public: open }, pair, result };
}

/** `made` are the paths that the same plan makes first. */
export function writeSshKey(
  { folder, files, pair }: SshKey,
  { uid, gid }: Account,
  made: string[],
): PlannedPath[] {
  if (!pair) return [];
  const clash = made.find((path) => path === files.private.path || path === files.public.path);
  if (clash) throw new TaskFailure(`the skeleton has a key for ${clash}; leave out generate_ssh_key`);
  const isMissing = folder.type === "absent" && !made.includes(folder.path);
  if (isMissing && !folder.parentExists && !made.includes(posix.dirname(folder.path)))
    throw new TaskFailure(`cannot make ${folder.path}: the folder above it does not exist`);
  const write = (half: keyof Pair, mode: number): PlannedPath => ({
    kind: "path",
    before: files[half],
    after: { type: "file", content: Buffer.from(`${pair[half].trim()}\n`), mode, uid, gid },
    secret: half === "private",
    generated: true,
  });
  const newFolder: PlannedPath = {
    kind: "path",
    before: folder,
    after: { type: "directory", mode: 0o700, uid, gid },
  };
  return [...(isMissing ? [newFolder] : []), write("private", 0o600), write("public", 0o644)];
}
