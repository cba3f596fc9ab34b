import type { X509Certificate } from "node:crypto";
import type { YAMLMap } from "yaml";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { PlannedPath } from "../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import { text, textList } from "../fields.ts";
import { entries, parseAnyKubeconfig } from "../kubernetes/kubeconfig-file.ts";
import { defineModule } from "../module.ts";
import { certificatesIn, DAY, endOf, fitsKey, isSignedBy, subjectOf } from "./certificate.ts";
import { storeOf } from "./files.ts";

export interface Credential {
  x509: X509Certificate;
  authority: X509Certificate;
  certificate: Buffer;
  key: Buffer;
}

/** The current user of a kubeconfig that embeds all it needs. */
export function credentialIn(kubeconfig: Buffer, name: string): Credential {
  const { cluster, user } = parseAnyKubeconfig(kubeconfig, name);
  const embedded = (settings: YAMLMap | undefined, key: string) =>
    Buffer.from(storeOf(settings, key, "/")?.data ?? "", "base64");
  const [certificate, key] = [embedded(user, "client-certificate"), embedded(user, "client-key")];
  const [x509] = certificatesIn(certificate) ?? [];
  const authorities = certificatesIn(embedded(cluster, "certificate-authority"));
  const authority = x509 && authorities?.find((one) => isSignedBy(x509, one));
  if (!x509 || !authority || !fitsKey(x509, key))
    throw new TaskFailure(`${name} does not embed a client certificate, its key and its authority`);
  return { x509, authority, certificate, key };
}

/** A user's certificate or key, and the file that it is in. */
interface Part {
  pem: Buffer;
  file: PathInfo;
  /** As the kubeconfig spells it, if it is embedded. */
  data?: string;
}

interface User {
  kubeconfig: string;
  certificate: Part;
  key: Part;
}

async function usersOf(host: HostReader, path: string): Promise<User[]> {
  const read = (name: string) => host.path(name, { content: true, follow: true });
  const kubeconfig = await read(path);
  if (!kubeconfig.content) return [];
  const part = async (settings: YAMLMap, key: string): Promise<Part | undefined> => {
    const { data, file: name } = storeOf(settings, key, path) ?? {};
    if (data) return { pem: Buffer.from(data, "base64"), file: kubeconfig, data };
    const file = name ? await read(name) : undefined;
    return file?.content && { pem: file.content, file };
  };
  const users: User[] = [];
  for (const { settings } of entries(parseAnyKubeconfig(kubeconfig.content, path).root, "user")) {
    const [certificate, key] = await Promise.all([
      part(settings, "client-certificate"),
      part(settings, "client-key"),
    ]);
    if (certificate && key) users.push({ kubeconfig: path, certificate, key });
  }
  return users;
}

/** A certificate is public, so only its key shows that the file's owner had these rights. */
function heldOlder({ certificate, key }: User, fresh: Credential, only: string[] | undefined): boolean {
  const [old] = certificatesIn(certificate.pem) ?? [];
  if (!old || subjectOf(old) !== subjectOf(fresh.x509) || !isSignedBy(old, fresh.authority)) return false;
  if (only && !only.includes(old.fingerprint256)) return false;
  // The new key is there already if an earlier try stopped between two files.
  return endOf(old) + DAY < endOf(fresh.x509) && (fitsKey(old, key.pem) || fitsKey(fresh.x509, key.pem));
}

/** Gives each file its new content. A key comes before its certificate, which says whether the work is done. */
function rewrite(users: User[], fresh: Credential): PlannedPath[] {
  const files = new Map<string, { before: PathInfo; content: Buffer }>();
  const put = ({ file, data }: Part, pem: Buffer) => {
    const now = `${files.get(file.path)?.content ?? file.content}`;
    if (data && !file.content?.includes(data))
      throw new TaskFailure(
        `${file.path} does not have its certificate and key each on one line, so replace them by hand`,
      );
    files.set(file.path, {
      before: file,
      content: data ? Buffer.from(now.replaceAll(data, pem.toString("base64"))) : pem,
    });
  };
  for (const { certificate, key } of users) {
    const together = !key.data && key.file.path === certificate.file.path;
    put(key, fresh.key);
    put(certificate, together ? Buffer.concat([fresh.certificate, fresh.key]) : fresh.certificate);
  }
  return [...files.values()]
    .filter(({ before, content }) => !before.content?.equals(content))
    .map(({ before, content }) => ({ kind: "path", before, after: { type: "file", content }, secret: true }));
}

export const kubeconfigRefresh = defineModule({
  name: "kubeconfig_refresh",
  summary: "Gives a renewed client certificate and its key to the kubeconfigs that hold an older one.",
  notes: `A user is refreshed only if its certificate has the same subject and authority as the new one and ends more \
than a day sooner, and it has that certificate's key. They are replaced where they are: in the kubeconfig, or in the \
files that it names. The server, the other users, the mode and the owner stay, and no file is created. No content is in \
a diff or the journal.

Returns \`refreshed\`, the kubeconfigs that had such a user.`,
  example: `- kubeconfig_refresh:
    paths: [/root/.kube/config]
    source: "{{ admin.content | b64decode }}"`,
  fields: {
    paths: textList("The kubeconfigs on the host. One that does not exist is passed over."),
    source: text("The text of a kubeconfig that embeds the new certificate, its key and its authority."),
    only: textList(
      "Replace only the certificates with these fingerprints, as `certificates` gives them.",
    ).optional(),
  },
  effect: "changes",
  inspect: async ({ paths }, { host }) =>
    (await Promise.all(paths.map((path) => usersOf(host, path)))).flat(),
  plan({ source, only }, users) {
    const fresh = credentialIn(Buffer.from(source), "source");
    const older = users.filter((user) => heldOlder(user, fresh, only));
    const refreshed = [...new Set(older.map(({ kubeconfig }) => kubeconfig))];
    return { result: { refreshed }, changes: rewrite(older, fresh) };
  },
});
