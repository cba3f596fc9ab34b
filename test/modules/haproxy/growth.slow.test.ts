import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";
import { service } from "../../lab/site/units.ts";

const SERVERS = 20_000;
const socket = "/run/admin.sock";
const config = `global
    maxconn 100
    stats socket ${socket} level admin
defaults
    mode tcp
    timeout connect 5000
    timeout client 50000
    timeout server 50000
frontend api
    bind 127.0.0.1:6442
    default_backend api-servers
backend api-servers
${Array.from({ length: SERVERS }, (_, n) => `    server s${n} 127.1.${n >> 8}.${n & 255}:6443 maxconn 250\n`).join("")}`;

let lab: Lab;
let host: LabHost;
beforeAll(async () => {
  const files = {
    "/etc/haproxy/large.cfg": config,
    ...service("large", "HAProxy", [
      "Type=notify",
      "ExecStart=/usr/sbin/haproxy -Ws -f /etc/haproxy/large.cfg",
      "ExecReload=/bin/kill -USR2 $MAINPID",
    ]),
  };
  lab = await startLab({ hosts: [{ name: "lb", systemd: true, packages: { debian: ["haproxy"] }, files }] });
  host = lab.host("lb");
  await host.sh("systemctl start large");
});
afterAll(() => lab?.stop());

test("20,000 servers are read, edited and reloaded, and the last stays drained", {
  timeout: 300_000,
}, async () => {
  expect(Number(await host.sh(`echo show stat | socat -t 30 stdio ${socket} | wc -c`))).toBeGreaterThan(
    4 * 2 ** 20,
  );
  const last = `s${SERVERS - 1}`;
  const limit = { section: "backend api-servers", server: "*", setting: "maxconn", value: 2500 };
  const tasks = [
    { haproxy_balancer: { address: "127.0.0.1:6442" }, register: "before" },
    { assert: { that: `before.servers | length == ${SERVERS}` } },
    { haproxy_server: { backend: "api-servers", server: last, state: "drain", socket } },
    { haproxy_setting: { ...limit, path: "/etc/haproxy/large.cfg", unit: "large" } },
    { haproxy_reload: { unit: "large", socket, admin_socket: socket, wait: 120 } },
    { haproxy_stats: { socket }, register: "after" },
    { assert: { that: ["after.limit == 2500", `after.servers[${SERVERS - 1}].status == 'DRAIN'`] } },
  ];
  await lab.operator.write("/root/large.yml", JSON.stringify([{ hosts: "all", tasks }]));
  const { code, stdout, stderr } = await lab.runbook(["apply", "/root/large.yml", "-i", "lb,", "--yes"]);
  expect(code, (stdout + stderr).slice(-2000)).toBe(0);
});
