import { TaskFailure } from "../../../../base/errors/task-failure.ts";

/** One line of `authorized_keys`. */
export interface Key {
  options: string[];
  type: string;
  /** The key itself, in base64, by which it is known. */
  data: string;
  comment: string;
}

const TYPE =
  /^(ssh-(rsa|dss|ed25519|xmss)|rsa-sha2-(256|512)|ecdsa-sha2-nistp(256|384|521)|sk-ssh-ed25519|(webauthn-)?sk-ecdsa-sha2-nistp256)((-cert-v01)?@openssh\.com)?$/;

/** A comma or a space in quotes is part of its option. */
export const splitOptions = (text: string): string[] => text.match(/(?:"(?:\\.|[^"\\])*"|[^,])+/g) ?? [];

/** Undefined for a comment, or a line that holds no key. */
export function parseKey(line: string): Key | undefined {
  const words: string[] = line.match(/(?:"(?:\\.|[^"\\])*"|\S)+/g) ?? [];
  const at = words.findIndex((word) => TYPE.test(word));
  const [type, data, ...comment] = words.slice(at);
  if (at < 0 || !type || !data || words[0]?.startsWith("#")) return undefined;
  return { options: splitOptions(words.slice(0, at).join(" ")), type, data, comment: comment.join(" ") };
}

export function parseKeys(text: string): Key[] {
  const lines = text.split(/\r\n?|\n/);
  return lines.flatMap((line, at) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const key = parseKey(line.replace(/^\ufeff/, ""));
    // The line is not quoted, since a private key is a common mistake here.
    if (!key)
      throw new TaskFailure(
        `line ${at + 1} of "key" is not an SSH public key, as in "ssh-ed25519 AAAA... comment"`,
      );
    return key;
  });
}

/** With no comment it ends in a space, as Ansible's line does. */
const spell = ({ options, type, data, comment }: Key) =>
  `${options.length > 0 ? `${options.join()} ` : ""}${type} ${data} ${comment}`;

const inOneForm = (key: Key) => spell({ ...key, options: key.options.toSorted() });

/** A key whose options or comment differ moves to the end. With `exclusive`, no other line stays. */
export function withKeys(lines: string[], keys: Key[], exclusive: boolean): string[] {
  const wanted = new Map(keys.map((key) => [key.data, key]));
  const there = new Set<string>();
  const kept = lines.filter((line) => {
    const key = parseKey(line);
    const twin = key && wanted.get(key.data);
    if (!twin) return !exclusive;
    return inOneForm(key) === inOneForm(twin) && there.add(key.data);
  });
  return [...kept, ...[...wanted.values()].filter(({ data }) => !there.has(data)).map(spell)];
}

export function withoutKeys(lines: string[], keys: Key[]): string[] {
  const going = new Set(keys.map(({ data }) => data));
  return lines.filter((line) => !going.has(parseKey(line)?.data ?? ""));
}
