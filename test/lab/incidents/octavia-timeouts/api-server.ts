import type { Files } from "../../machine/disk.ts";
import { service } from "../../site/units.ts";

const config = `global
  maxconn 100
  nbthread 1
frontend api
  mode http
  bind :6443 ssl crt /run/api.pem
  timeout client 90s
  timeout tarpit 3s
  http-request tarpit deny_status 200 if { urlp(watch) -m found }
  http-request return status 200 content-type text/plain string "ok\\n"
`;

const certify =
  "/usr/bin/openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api -keyout /run/api.pem.key -out /run/api.pem";

/** The unit `api`, which needs HAProxy: always ready, and a watch is silent for 3 seconds before it answers. */
export const apiServerFiles: Files = {
  "/etc/api.cfg": config,
  ...service("api", "Stand-in for kube-apiserver", [
    "Type=notify",
    `ExecStartPre=${certify}`,
    "ExecStart=/usr/sbin/haproxy -Ws -f /etc/api.cfg",
  ]),
};
