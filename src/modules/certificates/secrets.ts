import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { HostReader } from "../../host/reader.ts";
import { lastErrorLine } from "../commands/program-output.ts";
import { findClient } from "../kubernetes/api/find-client.ts";
import { merge, type Reading, readPem, unreadable } from "./files.ts";

const secretShape = z.object({ data: z.record(z.string(), z.string()).default({}) });

/** The certificates in Kubernetes Secrets, each named as NAMESPACE/NAME. One that does not exist has none. */
export async function readSecrets(host: HostReader, names: string[], kubeconfig: string, wait: number) {
  const odd = names.find((name) => !/^[a-z\d][a-z\d-]*\/[a-z\d][a-z\d.-]*$/.test(name));
  if (odd !== undefined) throw new TaskFailure(`the Secret ${odd} is not of the form NAMESPACE/NAME`);
  if (names.length === 0) return merge([]);
  const client = await findClient(host, { kubeconfig, kubectl: "" });
  if (!client) throw new TaskFailure("cannot read Secrets: this host has no Kubernetes");
  const seconds = Math.max(1, Math.ceil(wait));

  const read = async (source: string): Promise<Reading> => {
    const path = `/api/v1/namespaces/${source.replace("/", "/secrets/")}`;
    const flags = ["--kubeconfig", client.kubeconfig, "--request-timeout", `${seconds}s`];
    const got = await host.run(sh`timeout ${seconds + 1} ${client.command} ${flags} get --raw ${path}`);
    if (got.code !== 0 && `${got.stderr}`.includes("(NotFound)")) return merge([]);
    const secret = got.code === 0 ? parseJson(secretShape, `${got.stdout}`) : undefined;
    if (!secret) return unreadable(`the Secret ${source} could not be read: ${lastErrorLine(got)}`);
    return merge(
      Object.entries(secret.data).flatMap(([entry, data]) => {
        const text = Buffer.from(data, "base64");
        if (!text.includes("-----BEGIN CERTIFICATE-----")) return [];
        return readPem(text, { kind: "secret", source, entry }, `${entry} in the Secret ${source}`);
      }),
    );
  };
  return merge(await Promise.all(names.map(read)));
}
