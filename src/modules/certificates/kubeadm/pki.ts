import type { X509Certificate } from "node:crypto";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import { duration } from "../../fields.ts";
import type { Context } from "../../module.ts";
import {
  type Found,
  type Horizon,
  isDue,
  isSignedBy,
  sentencesOf,
  standingOf,
  stateOf,
  withinField,
} from "../certificate.ts";
import { readFiles } from "../files.ts";
import { readRecords } from "../records.ts";

const KUBERNETES = "/etc/kubernetes";
const PKI = `${KUBERNETES}/pki`;

export const pkiFields = {
  within: withinField,
  max_skew: duration("How far the host's clock may be from this machine's.").default(120),
};

/** A certificate that kubeadm renews. */
export interface Leaf {
  path: string;
  /** A kubeconfig has its key in itself. */
  keyPath?: string;
  /** The authority's files, without `.crt` and `.key`. */
  authority: string;
  /** The program that reads it. */
  reader?: string;
}

const pair = (file: string, authority: string, reader?: string): Leaf => ({
  path: `${PKI}/${file}.crt`,
  keyPath: `${PKI}/${file}.key`,
  authority: `${PKI}/${authority}`,
  reader,
});
const kubeconfig = (name: string, reader?: string): Leaf => ({
  path: `${KUBERNETES}/${name}`,
  authority: `${PKI}/ca`,
  reader,
});

export const LEAVES = [
  pair("apiserver", "ca", "kube-apiserver"),
  pair("apiserver-etcd-client", "etcd/ca", "kube-apiserver"),
  pair("apiserver-kubelet-client", "ca", "kube-apiserver"),
  pair("front-proxy-client", "front-proxy-ca", "kube-apiserver"),
  pair("etcd/server", "etcd/ca", "etcd"),
  pair("etcd/peer", "etcd/ca", "etcd"),
  pair("etcd/healthcheck-client", "etcd/ca"),
  kubeconfig("admin.conf"),
  kubeconfig("super-admin.conf"),
  kubeconfig("controller-manager.conf", "kube-controller-manager"),
  kubeconfig("scheduler.conf", "kube-scheduler"),
];
const AUTHORITIES = [...new Set(LEAVES.map(({ authority }) => authority))];

export type HeldLeaf = Leaf & Found;

/** kubeadm's certificates on one host. */
export interface Pki extends Horizon {
  leaves: HeldLeaf[];
  authorities: Found[];
  /** The authorities' keys that are there, and `kubeadm` if it is. */
  has: string[];
  skew: number;
}

/** Undefined on a host that has none of the control plane's certificates. */
export async function readPki(context: Context, within: number): Promise<Pki | undefined> {
  const pairs = LEAVES.flatMap(({ path, keyPath }) => (keyPath ? path : []));
  const kubeconfigs = LEAVES.flatMap(({ path, keyPath }) => (keyPath ? [] : path));
  const means = sh`for key in ${AUTHORITIES.map((name) => `${name}.key`)}; do [ ! -s "$key" ] || record has "$key"; done
! command -v kubeadm >/dev/null || record has kubeadm`;
  const [files, has] = await Promise.all([
    readFiles(context, [...pairs, ...AUTHORITIES.map((name) => `${name}.crt`)], kubeconfigs),
    readRecords(context.host, means, "look for the authorities' keys"),
  ]);
  if (pairs.every((path) => files.missing.includes(path))) return undefined;
  if (files.unreadable[0]) throw new TaskFailure(files.unreadable[0]);
  const firstIn = (path: string) =>
    files.found.find(({ source, kind, inUse = true }) => source === path && kind !== "authority" && inUse);
  return {
    leaves: LEAVES.flatMap((leaf) => {
      const found = firstIn(leaf.path);
      return found ? { ...leaf, ...found } : [];
    }),
    authorities: AUTHORITIES.flatMap((name) => firstIn(`${name}.crt`) ?? []),
    has: has.map(({ name }) => name),
    now: files.now,
    skew: files.skew,
    within,
  };
}

export const authorityOf = ({ authorities }: Pki, { authority }: Leaf): X509Certificate | undefined =>
  authorities.find(({ source }) => source === `${authority}.crt`)?.x509;

export const dueLeaves = (pki: Pki) => pki.leaves.filter(({ x509 }) => isDue(x509, pki));

/** Why kubeadm cannot renew it, or would sign it with another authority than the one that its readers trust. */
export function obstacleTo(pki: Pki, leaf: HeldLeaf): string | undefined {
  const authority = authorityOf(pki, leaf);
  if (!authority) return `${leaf.authority}.crt is missing. Copy it from another master`;
  if (!pki.has.includes(`${leaf.authority}.key`))
    return `${leaf.authority}.key is missing. Copy it from another master or, if the authority is external, have that sign new certificates`;
  if (!isSignedBy(leaf.x509, authority))
    return `${leaf.path} was not signed by ${leaf.authority}.crt. Renew it where it was made`;
  return undefined;
}

/** What must be put right before anything is renewed or restarted. A wrong clock makes the rest doubtful. */
export function obstaclesOf(pki: Pki, maxSkew: number): string[] {
  const { skew, leaves, authorities, has } = pki;
  if (Math.abs(skew) > maxSkew) {
    const off = `${formatDuration(Math.abs(skew))} ${skew > 0 ? "ahead of" : "behind"}`;
    return [`the clock is ${off} that of the machine that runs runbook. Set the wrong one right first`];
  }
  const early = [...authorities, ...leaves].filter(({ x509 }) => stateOf(x509, pki) === "not_yet_valid");
  if (early.length > 0) {
    const [sentence] = sentencesOf(early, pki);
    return [`${sentence}, so the clock is behind, or was ahead at the signing. Set it right first`];
  }
  const due = dueLeaves(pki);
  const obstacles = [
    ...authorities
      .filter(({ x509 }) => stateOf(x509, pki) === "expired")
      .map(
        ({ source, x509 }) =>
          `the authority ${source} ${standingOf(x509, pki)}, and kubeadm does not renew one. Replace it first`,
      ),
    ...due.flatMap((leaf) => obstacleTo(pki, leaf) ?? []),
    ...(due.length > 0 && !has.includes("kubeadm") ? ["kubeadm is not in PATH"] : []),
  ];
  return [...new Set(obstacles)];
}
