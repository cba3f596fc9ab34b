import { duration } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { describe, type Horizon, isDue, sentencesOf, standingOf, stateOf } from "../certificate.ts";
import { COMPONENTS, type Component, findComponents, withServed } from "./components.ts";
import { dueLeaves, obstaclesOf, type Pki, pkiFields, readPki } from "./pki.ts";

const ABSENT = {
  present: false,
  certificates: [],
  authorities: [],
  authority_pems: [],
  findings: [],
  ending_authorities: [],
  obstacles: [],
  silent: [],
  components: {},
};

/** etcd and the API server take up a new file by themselves, so only what they serve tells. A controller does not. */
function notLoaded({ name, served, endpoint, newer }: Component, pki: Pki): string[] {
  const x509 = served?.found?.x509;
  if (!x509)
    return endpoint
      ? []
      : newer.map((path) => `${name} started before ${path} was written, and has not loaded it`);
  const isOnDisk = pki.leaves.some((leaf) => leaf.x509.fingerprint256 === x509.fingerprint256);
  if (isOnDisk || !isDue(x509, pki)) return [];
  return [`${name} serves a certificate that ${standingOf(x509, pki)}, which is not the one on disk`];
}

function resultOf({ kind, unit, state, newer, endpoint, address, served }: Component, horizon: Horizon) {
  const x509 = served?.found?.x509;
  const serves = x509 !== undefined && ["valid", "expiring"].includes(stateOf(x509, horizon));
  return {
    kind,
    unit,
    state,
    newer_files: newer,
    address: address ?? null,
    serves: endpoint ? serves : null,
  };
}

export function judge(pki: Pki, components: Component[], maxSkew: number) {
  const all = [...pki.leaves, ...pki.authorities, ...components.flatMap(({ served }) => served?.found ?? [])];
  const signers = pki.authorities.map(({ x509 }) => x509);
  return {
    present: true,
    certificates: all.map((one) => describe(one, signers, pki)),
    authorities: signers.map(({ fingerprint256 }) => fingerprint256),
    authority_pems: signers.map(String),
    findings: [...sentencesOf(dueLeaves(pki), pki), ...components.flatMap((one) => notLoaded(one, pki))],
    ending_authorities: pki.authorities
      .filter(({ x509 }) => isDue(x509, pki))
      .map(({ source, x509 }) => `the authority ${source} ${standingOf(x509, pki)}`),
    obstacles: obstaclesOf(pki, maxSkew),
    silent: components.flatMap(({ name, served }) => (served?.silence ? `${name} at ${served.silence}` : [])),
    components: Object.fromEntries(components.map((one) => [one.name, resultOf(one, pki)])),
  };
}

export const controlPlane = defineModule({
  name: "control_plane",
  summary: "Reads kubeadm's certificates on a host, and whether etcd and the control plane have loaded them.",
  notes: `It reads the files that \`kubeadm certs renew\` knows, in \`/etc/kubernetes\`, and needs neither kubeadm nor the \
API. Each program may be a systemd unit or a static pod.

Returns \`present\`, \`certificates\` (as the module of that name does), the fingerprints of the \`authorities\`, their \
texts as \`authority_pems\`, and four lists of sentences. \`findings\` has the files that are due, a server that shows another certificate that is due, \
and a controller that started before its kubeconfig was written. \`ending_authorities\` has the authorities that are due, \
\`obstacles\` what \`kubeadm_renew\` would refuse for, and \`silent\` the servers that run and show no certificate.

\`components\` has those of \`etcd\`, \`kube-apiserver\`, \`kube-controller-manager\` and \`kube-scheduler\` that the host \
has. Each has \`kind\` (\`unit\`, \`pod\` or \`other\`), \`unit\`, \`state\` (\`running\`, \`down\`, or \`stopped\` for a unit \
that was stopped), \`newer_files\` (those written since it started) and \`serves\` (whether it shows a certificate that is \
in date; none if it was not asked). A running API server has the \`address\` that it advertises.`,
  example: "- control_plane: { within: 14d }\n  register: plane",
  fields: { ...pkiFields, wait: duration("How long a server may take to show its certificate.").default(5) },
  effect: "reads",
  async inspect({ within, wait }, context) {
    const { host } = context;
    const [pki, { components }] = await Promise.all([
      readPki(context, within),
      findComponents(host, COMPONENTS),
    ]);
    return (
      pki && { pki, components: await Promise.all(components.map((one) => withServed(host, one, wait))) }
    );
  },
  plan: ({ max_skew }, found) => ({ result: found ? judge(found.pki, found.components, max_skew) : ABSENT }),
});
