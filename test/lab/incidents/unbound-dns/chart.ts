import { gzipSync } from "node:zlib";
import { program } from "../../site/units.ts";

export const NAME = "cray-dns-unbound";
export const SOURCES = "/srv/sources";

export const goodRecords = [
  { hostname: "api-gw-service-nmn", "ip-address": "10.92.100.71" },
  { hostname: "packages", "ip-address": "10.92.100.71" },
];
/** As from a DHCP lease with no name. */
export const badRecord = { hostname: "", "ip-address": "10.254.0.69" };

export const packed = (records: unknown[]) => gzipSync(JSON.stringify(records)).toString("base64");

export const unboundConf = (forwarder: string) => `server:
    module-config: "iterator"
    chroot: ""
    username: ""
    interface: 0.0.0.0
    port: 5053
    do-ip6: no
    do-daemonize: no
    use-syslog: no
    logfile: ""
    pidfile: ""
    access-control: 10.0.0.0/8 allow
    local-data: "health.check.unbound A 127.0.0.1"
    include: /etc/unbound/records.conf
    include: /etc/unbound/custom_records.conf
    local-zone: "local" static

forward-zone:
    name: .
    forward-addr: ${forwarder}
    forward-first: yes

 remote-control:
    control-enable: no`;

/** The image is a busybox, so the node lends the pods its programs. */
function podSpec(
  image: string,
  name: string,
  script: string,
  lent: Record<string, string>,
  maps: object = {},
) {
  const paths = Object.entries({ "/usr": "/usr", "/lib": "/usr/lib", "/lib64": "/usr/lib64", ...lent });
  const configMaps = Object.entries({ "/srv/unbound": `${NAME}-jobs`, ...maps });
  const volumes = [
    ...paths.map(([mountPath, path]) => ({ mountPath, source: { hostPath: { path } } })),
    ...configMaps.map(([mountPath, map]) => ({ mountPath, source: { configMap: { name: map } } })),
  ];
  const container = {
    name,
    image,
    command: ["sh", `/srv/unbound/${script}`],
    env: [{ name: "PATH", value: "/bin:/usr/local/bin:/usr/sbin:/usr/bin" }],
    volumeMounts: volumes.map(({ mountPath }, index) => ({ name: `v${index}`, mountPath, readOnly: true })),
  };
  return {
    container,
    pod: {
      automountServiceAccountToken: false,
      terminationGracePeriodSeconds: 2,
      volumes: volumes.map(({ source }, index) => ({ name: `v${index}`, ...source })),
    },
  };
}

/** The objects of Cray-HPE's chart, with its names, labels and keys. */
export function chartObjects(image: string, forwarder: string, schedule: string): object[] {
  const labels = { "app.kubernetes.io/name": NAME, "app.kubernetes.io/instance": NAME };
  const object = (apiVersion: string, kind: string, name: string, rest: object) => ({
    ...{ apiVersion, kind, metadata: { name, namespace: "services", labels } },
    ...rest,
  });
  const script = (name: string) => [name, `${program(`../incidents/unbound-dns/${name}`).content}`];
  const resolver = podSpec(image, NAME, "entrypoint.sh", {}, { "/configmap": NAME });
  const manager = podSpec(image, "manager", "manager.sh", {
    "/opt": "/opt",
    "/etc/kubernetes": "/etc/kubernetes",
    "/sources": SOURCES,
  });
  const readinessProbe = { tcpSocket: { port: 5053 }, periodSeconds: 1 };
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "services" } },
    object("v1", "ConfigMap", `${NAME}-jobs`, {
      data: Object.fromEntries(["entrypoint.sh", "manager.sh"].map(script)),
    }),
    object("v1", "ConfigMap", NAME, {
      binaryData: { "records.json.gz": packed(goodRecords) },
      data: { "custom_records.conf": "# None.", "unbound.conf": unboundConf(forwarder) },
    }),
    object("apps/v1", "Deployment", NAME, {
      spec: {
        strategy: { rollingUpdate: { maxSurge: 4, maxUnavailable: 1 } },
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { ...resolver.pod, containers: [{ ...resolver.container, readinessProbe }] },
        },
      },
    }),
    object("batch/v1", "CronJob", `${NAME}-manager`, {
      spec: {
        schedule,
        concurrencyPolicy: "Forbid",
        jobTemplate: {
          spec: {
            template: {
              metadata: { labels: { "cronjob-name": `${NAME}-manager` } },
              spec: {
                ...manager.pod,
                restartPolicy: "Never",
                hostNetwork: true,
                containers: [manager.container],
              },
            },
          },
        },
      },
    }),
  ];
}
