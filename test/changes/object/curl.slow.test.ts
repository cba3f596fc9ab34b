import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CURL_FUNCTIONS } from "../../../src/changes/object/api.ts";
import { adminConf, pki } from "../../lab/site/kubernetes.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { runbook } from "../../playbooks/apiserver-commands.ts";

/** A stand-in for a faulty API server, given a port and a certificate. The path says how it treats curl and kubectl. */
const FAULTY_SERVER = `const [port, name] = process.argv.slice(1);
const [cert, key] = [".crt", ".key"].map((end) => fs.readFileSync(name + end));
https.createServer({ cert, key }, ({ url, headers }, reply) => {
  const ways = url.split(/[/?]/);
  const way = headers["user-agent"] === "runbook" ? ways[1] : ways[2];
  if (way === "busy") reply.writeHead(429, { "Retry-After": "1" }).end();
  else if (way === "warns") reply.writeHead(200, { Warning: '299 - "v1 \\\\"Old\\\\" is deprecated"' }).end("{}");
  else if (way === "moves") reply.writeHead(302, { Location: "/200/200" }).end("elsewhere");
  else if (way === "breaks") reply.writeHead(200, { "Content-Length": 9 }).write("{", () => reply.destroy());
  else if (way !== "hangs") reply.writeHead(Number(way)).end("{}");
}).listen(port, () => console.log("listening"));`;

let site: Site;
let faulty: string;
beforeAll(async () => {
  site = await startSite({
    ...{ masters: 1, workers: 0, storage: 0 },
    customise: (host) => ({ ...host, node: true, packages: [host.packages, { debian: ["busybox"] }].flat() }),
  });
  const [master] = site.masters;
  await master.sh(`openssl req -newkey rsa:2048 -nodes -keyout /root/legacy.key -subj /CN=localhost |
openssl x509 -req -CA ${pki}/ca.crt -CAkey ${pki}/ca.key -set_serial 1 -out /root/legacy.crt`);
  await master.start(["node", "-e", FAULTY_SERVER, "7443", `${pki}/apiserver`]).waitFor("listening");
  await master.start(["node", "-e", FAULTY_SERVER, "7444", "/root/legacy"]).waitFor("listening");
  faulty = `${site.masters[0].address}:7443`;
});
afterAll(() => site?.stop());

const DEFAULT = "/api/v1/namespaces/default";

describe.each(["dash", "bash", "busybox sh"])("in %s", (shell) => {
  const run = (script: string) =>
    site.masters[0].start(shell.split(" "), {
      input: `${CURL_FUNCTIONS.text}cd; cp ${adminConf} config; export KUBECONFIG=$PWD/config\n${script}\n`,
    }).done;

  test("curl reads what kubectl does", async () => {
    const { stdout } = await site.kubectl(["get", "--raw", DEFAULT]);
    expect(await run(`ready_curl kubectl && curl_get 5 ${DEFAULT}`)).toMatchObject({ code: 0, stdout });
  });

  test.each([
    ["a proxy in the environment", "HTTPS_PROXY=http://localhost:1", "kubectl"],
    ["a proxy in the file", "sed -i '/server:/i\\    proxy-url: http://localhost:1' config", "kubectl"],
    ["a name for TLS", "sed -i '/server:/a\\    tls-server-name: other' config", "kubectl"],
    ["a user to act as", "printf '    as: other' >>config", "kubectl"],
    ["another current context", "sed -i 's/^current-context: .*/&2/' config", "kubectl"],
    ["a context of another user", "sed -i 's/^    user: .*/&2/' config", "kubectl"],
    ["a path after the server", "sed -i 's|server: .*|&/k8s|' config", "kubectl"],
    ["CRLF", "sed -i 's/$/\\r/' config", "kubectl"],
    ["several files", "KUBECONFIG=config:other", "kubectl"],
    ["a kuberc", "KUBERC=/root/kuberc", "kubectl"],
    ["a script around kubectl", "printf '#!/bin/sh\\n' >wrapper", "/root/wrapper"],
    [
      "a script around curl",
      "mkdir -p bin; echo : >bin/curl; chmod +x bin/curl; PATH=$PWD/bin:$PATH",
      "kubectl",
    ],
    ["a flag for another context", ":", "kubectl --context=other"],
    ["any other flag", ":", "kubectl --as=other"],
  ])("%s leaves the read to kubectl", async (_, change, words) => {
    const { stdout } = await run(
      `ready_curl kubectl && echo before; ${change}; ready_curl ${words} && echo after`,
    );
    expect(stdout).toBe("before\n");
  });

  test("only the kubeconfig's authority is trusted, and not the system's", async () => {
    const { stdout } = await run(`mkdir -p /etc/ssl/certs
cp ${pki}/ca.crt /etc/ssl/certs/$(openssl x509 -hash -noout -in ${pki}/ca.crt).0
sed -i "s|\\(authority-data: \\).*|\\1$(base64 <${pki}/front-proxy-ca.crt | tr -d '\\n')|" config
ready_curl kubectl && { curl_get 5 ${DEFAULT}; echo "$? $curl_said"; }`);
    expect(stdout).toMatch(/^3 .*\ncurl: \(60\)/s);
  });

  test.each([
    ["warns", { code: 0, stdout: "{}", stderr: 'Warning: v1 "Old" is deprecated\n' }],
    ["404", { code: 1, stdout: "", stderr: expect.stringContaining("(NotFound)") }],
    ["breaks", { code: 1, stderr: expect.stringContaining("EOF") }],
    ["moves", { code: 3, stdout: "", stderr: "" }],
    ["302", { code: 1, stderr: expect.stringContaining("redirect") }],
    ["403", { code: 3, stdout: "", stderr: "" }],
  ])("an answer that %s", async (way, outcome) => {
    expect(await run(`ready_curl kubectl --server https://${faulty} && curl_get 5 /${way}`)).toMatchObject(
      outcome,
    );
  });
});

test.each([
  ["a fault that only curl meets counts", "/503/200", "3 1 ServiceUnavailable"],
  ["a fault that lasts is told in kubectl's words", "/503/500", "2 2 InternalError"],
  ["a wish to be asked again is no fault", "/busy/200", "3 0 -"],
  ["silence is a fault", "/hangs/200", "2 2 timed out"],
])("in a probe, %s", async (_, path, row) => {
  const tasks = [{ apiserver_probe: { servers: [faulty], paths: [path], wait: 2 } }];
  await site.lab.operator.write("/root/probe.yaml", JSON.stringify([{ hosts: "masters", tasks }]));
  const printed = await runbook(site.lab, ["apply", "/root/probe.yaml", "-i", site.inventory, "-y", "-v"]);
  expect(printed).toContain(`${faulty} ${row}`);
});

test("a probe does not pass a certificate that has only a common name", async () => {
  const tasks = [{ apiserver_probe: { servers: ["localhost:7444"], paths: ["/200/200"] } }];
  await site.lab.operator.write("/root/probe.yaml", JSON.stringify([{ hosts: "masters", tasks }]));
  const printed = await runbook(site.lab, ["apply", "/root/probe.yaml", "-i", site.inventory, "-y"], 1);
  expect(printed).toContain("legacy Common Name");
});
