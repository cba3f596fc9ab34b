import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import { text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { certificatesIn, DAY, endOf, fitsKey, isDue, isSignedBy, standingOf } from "../certificate.ts";
import { credentialIn } from "../kubeconfig-refresh.ts";
import { parseRecords, RECORD_FUNCTIONS } from "../records.ts";
import {
  authorityOf,
  dueLeaves,
  type HeldLeaf,
  obstaclesOf,
  obstacleTo,
  type Pki,
  pkiFields,
  readPki,
} from "./pki.ts";
import source from "./renew.sh?raw";

/** The key comes first, since the certificate says whether the work is done. */
const filesOf = ({ path, keyPath }: HeldLeaf) => (keyPath ? [keyPath, path] : [path]);

/** What kubeadm makes of these, by path. The host stays as it is. */
async function renewCopies(
  host: HostReader,
  leaves: HeldLeaf[],
  config: string,
): Promise<Map<string, Buffer>> {
  const outputs = leaves.flatMap(filesOf);
  const inputs = new Set(
    leaves.flatMap(({ path, authority }) => [path, `${authority}.crt`, `${authority}.key`]),
  );
  const script = sh`config=${config} inputs=${[...inputs].join(" ")} outputs=${outputs.join(" ")}
${RECORD_FUNCTIONS}${library(source)}`;
  const printed = outputOf(await host.run(sh`unshare -m sh -c ${script.text}`), "renew with kubeadm");
  return new Map(parseRecords(printed).map(({ name, body }) => [name, Buffer.from(body, "base64")]));
}

/** kubeadm exits with 0 for a certificate that it has passed over. */
function checked(pki: Pki, leaf: HeldLeaf, made: Map<string, Buffer>) {
  const contentOf = (path: string) => made.get(path) ?? Buffer.alloc(0);
  const { certificate, key } = leaf.keyPath
    ? { certificate: contentOf(leaf.path), key: contentOf(leaf.keyPath) }
    : credentialIn(contentOf(leaf.path), leaf.path);
  const [x509] = certificatesIn(certificate) ?? [];
  const authority = authorityOf(pki, leaf);
  if (!x509 || !authority || !fitsKey(x509, key) || !isSignedBy(x509, authority))
    throw new TaskFailure(`kubeadm did not renew ${leaf.path}`);
  // Its start is later than the time that was read, if kubeadm does not backdate it.
  const horizon = { ...pki, now: pki.now + 600 };
  if (isDue(leaf.x509, pki) && isDue(x509, horizon))
    throw new TaskFailure(
      `kubeadm's new ${leaf.path} ${standingOf(x509, horizon)}, so it would be due at once`,
    );
  return x509;
}

export const kubeadmRenew = defineModule({
  name: "kubeadm_renew",
  summary: "Renews a host's certificates with kubeadm, if one of them is due.",
  notes: `kubeadm works on copies, in a private mount that is gone when it ends, so a dry run tries it too. What it made \
is checked, and then written as any file is: with a backup, the old mode and owner, and no diff. The authorities' keys \
stay on the host. It takes root, \`unshare\` and \`mount\`, and not the API.

Along with those that are due, it renews each that would last more than a day longer. It fails for a clock that is off, \
a certificate that is not yet valid, an authority that has expired, and a due certificate whose authority's key is \
missing or that another authority signed.

Returns the paths of those \`renewed\`. It restarts nothing: see \`control_plane_restart\`.`,
  example: "- kubeadm_renew: { within: 14d }",
  fields: {
    ...pkiFields,
    config: text(
      "A kubeadm configuration on the host, for another lifetime or key type than a year and RSA.",
    ).default(""),
  },
  effect: "changes",
  async inspect({ within, max_skew, config }, context) {
    const { host } = context;
    const pki = await readPki(context, within);
    if (!pki || dueLeaves(pki).length === 0) return undefined;
    const obstacles = obstaclesOf(pki, max_skew);
    if (obstacles.length > 0) throw new TaskFailure(obstacles.join("; "));
    const leaves = pki.leaves.filter((leaf) => !obstacleTo(pki, leaf));
    const read = async (path: string): Promise<[string, PathInfo]> => [
      path,
      await host.path(path, { content: true, follow: true }),
    ];
    const files = new Map(await Promise.all(leaves.flatMap(filesOf).map(read)));
    return { pki, leaves, files, made: await renewCopies(host, leaves, config) };
  },
  plan(_, found) {
    if (!found) return { result: { renewed: [] } };
    const { pki, leaves, files, made } = found;
    const renewed = leaves.filter((leaf) => {
      const x509 = checked(pki, leaf, made);
      return isDue(leaf.x509, pki) || endOf(x509) > endOf(leaf.x509) + DAY;
    });
    const changes = renewed.flatMap(filesOf).flatMap((path): PlannedPath[] => {
      const before = files.get(path);
      const after = { type: "file", content: made.get(path), mode: before?.mode ?? 0o600 } as const;
      return before ? [{ kind: "path", before, after, secret: true, generated: true }] : [];
    });
    if (new Set(changes.map(({ before }) => before.realPath ?? before.path)).size < changes.length)
      throw new TaskFailure(
        "two of kubeadm's files are links to one, which cannot hold both their new contents",
      );
    return { result: { renewed: renewed.map(({ path }) => path) }, changes };
  },
});
