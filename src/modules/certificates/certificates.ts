import { TaskFailure } from "../../base/errors/task-failure.ts";
import { duration, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";
import { certificatesIn, describe, isDue, isSuperseded, withinField } from "./certificate.ts";
import { merge, readFiles } from "./files.ts";
import { readSecrets } from "./secrets.ts";
import { readServed } from "./served.ts";

function givenAuthorities(pem: string) {
  const found = certificatesIn(pem);
  if (!found?.length) throw new TaskFailure("one of the authorities is not a certificate in PEM");
  return found;
}

export const certificates = defineModule({
  name: "certificates",
  summary:
    "Reads the dates of certificates: in PEM files, folders, kubeconfigs and Secrets, and as ports serve them.",
  notes: `Dates are held against the host's clock. A port is asked with the host's \`openssl\`, with no client \
certificate. No private key is in the result, the output or the journal.

Returns \`certificates\`, and as \`due\` those whose \`state\` is \`expired\`, \`expiring\` or \`not_yet_valid\`, and not \
\`valid\`. Each also has \`kind\` (\`file\`, \`served\`, \`secret\`, or a kubeconfig's \`client\` or \`authority\`), \
\`source\`, \`entry\` (the kubeconfig's user or cluster, or the Secret's key), \`in_use\` (false outside a kubeconfig's \
current context), \`subject\`, \`issuer\`, \`is_ca\`, \`fingerprint\` (SHA-256), \`signed_by\` (the fingerprint of its \
authority, if that was given or read too), \`not_before\`, \`not_after\`, \`days_left\` and the sentence \`text\`. \
An authority is not due if its bundle also has one with the same name and key that is valid.

\`missing\` lists the paths that are not there, and \`silent\` has a sentence for each port that showed no certificate. \
\`skew\` is how many seconds the host's clock is ahead of this machine's. Whatever is there and cannot be read has a \
sentence in \`unreadable\` and fails the task, whose result still has all the fields.`,
  example: `- certificates:
    paths: [/etc/haproxy/certs]
    kubeconfigs: [/home/*/.kube/config]
    endpoints: ["127.0.0.1:443"]
    within: 14d
  register: certs`,
  fields: {
    paths: textList(
      "PEM files, and folders to search for `*.crt`, `*.pem`, `*.cer` and `*.cert`. They may have wildcards.",
    ).default([]),
    kubeconfigs: textList(
      "Kubeconfigs, whose certificates may be embedded or in files. They may have wildcards.",
    ).default([]),
    endpoints: textList("TLS servers, as `HOST:PORT`.").default([]),
    secrets: textList(
      "Kubernetes Secrets, as `NAMESPACE/NAME`. One that does not exist is passed over.",
    ).default([]),
    kubeconfig: text("The kubeconfig with which to read the Secrets. If empty, it is looked for.").default(
      "",
    ),
    authorities: textList(
      "Authorities, as PEM texts, among which a certificate's signer is looked for first.",
    ).default([]),
    within: withinField,
    wait: duration("How long a port or the API may take to answer.").default(5),
  },
  effect: "reads",
  check: (given) =>
    ["paths", "kubeconfigs", "endpoints", "secrets"].some((name) => given.has(name))
      ? undefined
      : "give paths, kubeconfigs, endpoints or secrets",
  async inspect(args, context) {
    const [files, secrets, served] = await Promise.all([
      readFiles(context, args.paths, args.kubeconfigs),
      readSecrets(context.host, args.secrets, args.kubeconfig, args.wait),
      Promise.all(args.endpoints.map((endpoint) => readServed(context.host, endpoint, args.wait))),
    ]);
    return { files, secrets, served };
  },
  plan({ within, authorities }, { files, secrets, served }) {
    const { now, skew, missing } = files;
    const { found, unreadable } = merge([files, secrets]);
    const all = [...found, ...served.flatMap((one) => one.found ?? [])];
    const horizon = { now, within };
    const signers = [...authorities.flatMap(givenAuthorities), ...all.map(({ x509 }) => x509)];
    const described = all.map((one) => describe(one, signers, horizon));
    const isStillDue = all.map((one) => isDue(one.x509, horizon) && !isSuperseded(one, all, horizon));
    const due = described.filter((_, at) => isStillDue[at]);
    const silent = served.flatMap(({ silence }) => silence ?? []);
    const failure = unreadable.length > 0 && { failed: true, msg: unreadable.join("; ") };
    const lines = [...due.map(({ text }) => text), ...silent];
    return {
      result: { certificates: described, due, missing, silent, unreadable, skew, ...failure },
      display: lines.length > 0 ? { text: lines.join("\n") } : undefined,
    };
  },
});
