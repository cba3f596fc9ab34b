import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkout, type LabHost, until } from "../../lab/lab.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { jsonLines } from "../../runs/history.ts";

// Prometheus, Alertmanager, HAProxy and the timers are real. A script stands in for the chat.

const EXPORTER =
  "\nfrontend metrics\n  mode http\n  bind :8405\n  http-request use-service prometheus-exporter\n";
const HOOK = `import http.server as h
class Hook(h.BaseHTTPRequestHandler):
    def do_POST(self):
        with open("/root/posts", "ab") as posts:
            posts.write(self.rfile.read(int(self.headers["content-length"])) + b"\\n")
        self.send_response(200)
        self.end_headers()
h.HTTPServer(("", 8065), Hook).serve_forever()
`;
const TLS = "tls_server_config: { cert_file: /root/am.crt, key_file: /root/am.key }";
const PROMETHEUS = `global: { scrape_interval: 1s, scrape_timeout: 1s, evaluation_interval: 1s }
rule_files: [/root/rules.yaml]
alerting:
  alertmanagers: [{ scheme: https, tls_config: { ca_file: /root/am.crt }, static_configs: [{ targets: ["monitor:9093"] }] }]
scrape_configs: [{ job_name: haproxy, static_configs: [{ targets: ["ncn-m001:8405"] }] }]
`;
const ALERTMANAGER = ["--alertmanager", "https://monitor:9093", "--alertmanager-ca", "/root/am.crt"];
const NOTIFY = ["--notify", "http://monitor:8065/hooks/s3cret-of-the-hook"];

let site: Site;
let monitor: LabHost;
async function runbook(on: LabHost, args: string[], exitCode = 0) {
  const { code, stdout, stderr } = await site.lab.runbook(args, { on });
  expect(code, stdout + stderr).toBe(exitCode);
  return stdout + stderr;
}
const api = (path: string, flags = "") =>
  monitor.sh(
    `curl -sSf --cacert /root/am.crt -H content-type:application/json ${flags} https://monitor:9093/api/v2/${path}`,
  );
const posts = async () => jsonLines(await monitor.read("/root/posts"));
const runsOn = async (host: LabHost) => jsonLines(await runbook(host, ["runs", "--all", "--json"]));

beforeAll(async () => {
  const files = {
    "/root/hook.py": HOOK,
    "/root/posts": "",
    "/root/web.yaml": TLS,
    "/root/prometheus.yaml": PROMETHEUS,
    "/root/alertmanager.yaml": "route: { receiver: nobody }\nreceivers: [{ name: nobody }]",
    "/root/rules.yaml": readFileSync(`${checkout}/docs/alerts.yaml`, "utf8").replace("for: 1m", "for: 2s"),
  };
  site = await startSite({
    ...{ apiservers: 0, maxconn: 4, workers: 1, storage: 0 },
    hosts: [{ name: "monitor", files, packages: { debian: ["prometheus", "prometheus-alertmanager"] } }],
    customise(node) {
      const config = "/etc/haproxy/haproxy.cfg";
      if (!node.name.startsWith("ncn-m")) return node;
      return { ...node, node: true, files: { ...node.files, [config]: node.files[config] + EXPORTER } };
    },
  });
  monitor = site.lab.host("monitor");
  await monitor.sh(`cd /root
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout am.key -out am.crt \\
      -subj /CN=monitor -addext subjectAltName=DNS:monitor
    start() { setsid -f "$@" >>log 2>&1; }
    start python3 hook.py
    start prometheus-alertmanager --config.file alertmanager.yaml --storage.path am --web.config.file web.yaml --cluster.listen-address=
    start prometheus --config.file prometheus.yaml --storage.tsdb.path data`);
  for (const master of site.masters) await master.write("/root/am.crt", await monitor.read("/root/am.crt"));
  await until(
    () => api("alerts").catch(() => ""),
    () => monitor.read("/root/log"),
  );
});
afterAll(() => site?.lab.stop());

test("a calm site has no alerts, and an Alertmanager that is not trusted is an error", async () => {
  const [master] = site.masters;
  expect(await runbook(master, ["respond", ...ALERTMANAGER])).toContain("No alert is firing");
  expect(await runbook(master, ["respond", ...ALERTMANAGER.slice(0, 2)], 1)).toMatch(/self.signed/);
});

test("a silence holds the timers back, and without it one fixes the incident and the webhook hears once", async () => {
  const [first, second, third] = site.masters;
  await site.exhaust();
  await until(
    async () => (await api("alerts")).includes("HAProxyBackendFull"),
    () => monitor.read("/root/log"),
  );
  expect(await runbook(first, ["respond", ...ALERTMANAGER], 3)).toMatch(
    /not in --allow.*runbook apply haproxy-exhaustion/s,
  );

  const silence = {
    matchers: [{ name: "alertname", value: "HAProxyBackendFull", isRegex: false }],
    ...{ startsAt: new Date(), endsAt: new Date(Date.now() + 3_600_000), createdBy: "ann", comment: "work" },
  };
  const { silenceID } = JSON.parse(await api("silences", `-d '${JSON.stringify(silence)}'`));
  const schedule = ["schedule", "add", "--respond", "--every", "10s", "--allow", "haproxy-exhaustion"];
  for (const master of [first, second]) await runbook(master, [...schedule, ...ALERTMANAGER, ...NOTIFY]);
  const logOf = (master: LabHost) => master.sh("journalctl -u runbook-respond -o cat");
  const bothSay = (text: RegExp) =>
    until(
      async () => (await Promise.all([first, second].map(logOf))).every((log) => text.test(log)),
      () => logOf(first),
      { timeout: 150_000, every: 1000 },
    );
  await bothSay(/1 silenced or inhibited/);
  expect([await runsOn(first), await runsOn(second), await posts()]).toEqual([[], [], []]);

  await api(`silence/${silenceID}`, "-X DELETE");
  await bothSay(/(Fixed: haproxy|Left to the run|Gone before|Ruled out).*firing/s);
  await until(
    async () => (await posts()).length > 0,
    () => logOf(first),
    { timeout: 150_000 },
  );
  await bothSay(/Ruled out: haproxy-exhaustion|alert is firing\.\n.*No alert is firing\.\n/s);
  expect(await posts()).toMatchObject([{ runbook: { result: "done", schedule: "respond" } }]);
  expect((await site.kubectl(["get", "nodes"])).code).toBe(0);
  expect(await runsOn(third)).toMatchObject([
    { ending: "done", reason: expect.stringContaining("alert HAProxyBackendFull") },
  ]);
  expect(await runbook(third, ["runs"])).toContain("alert HAProxyBackendFull");

  expect(await runbook(third, ["schedule", "list"])).toMatch(/respond +ncn-m001 +respond/);
  const places = "/etc/systemd/system /root/.local/state/runbook /var/lib/runbook /var/log /run/log";
  expect(await first.sh(`grep -rl s3cret ${places} || :`)).toMatch(/^\S+\/respond\.notify$/);
  await runbook(first, ["schedule", "remove", "respond"]);
  expect(await first.sh(`grep -rl s3cret ${places} || :`)).toBe("");
});
