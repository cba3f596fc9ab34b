import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, expect, test } from "vitest";
import { clientFor } from "../../../src/modules/kubernetes/objects/client.ts";

const home = mkdtempSync(`${tmpdir()}/runbook-client-`);
writeFileSync(`${home}/config`, "");
writeFileSync(`${home}/kubectl`, "", { mode: 0o755 });
afterAll(() => rmSync(home, { recursive: true }));

/** The look-up only reads files, and with a context it does not run the client. */
function clientWith(variables: object) {
  const env = { PATH: `${home}:/usr/bin:/bin`, HOME: home, KUBECONFIG: `${home}/config`, ...variables };
  const run = async ({ text }) => {
    const { status, stdout, stderr } = spawnSync("sh", ["-c", text], { env });
    return { code: status, stdout, stderr };
  };
  return clientFor({ identity: async () => ({ home }), run }, { context: "one" });
}

test("a kubeconfig from the environment may begin with ~", async () => {
  const { text } = await clientWith({ K8S_AUTH_KUBECONFIG: "~/config", KUBECONFIG: "", K8S_AUTH_HOST: "" });
  expect(text).toContain(`KUBECONFIG=${home}/config`);
});

test.each(["K8S_AUTH_HOST", "K8S_AUTH_API_KEY", "K8S_AUTH_IMPERSONATE_USER"])(
  "%s is not passed over for the kubeconfig's own",
  (name) => expect(clientWith({ [name]: "other" })).rejects.toThrow(`${name} is set`),
);
