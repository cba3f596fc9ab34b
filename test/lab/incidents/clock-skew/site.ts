import { type HostSpec, type Lab, type LabHost, startLab, until } from "../../lab.ts";
import { service } from "../../site/units.ts";

/** Runs a real program at the host's own time, which /etc/clock-error puts wrong. */
const atHostTime = (program: string) => `if [ -s /etc/clock-error ]; then
  export FAKETIME="$(cat /etc/clock-error)" FAKETIME_DONT_FAKE_MONOTONIC=1
  export LD_PRELOAD="$(echo /usr/lib/*/faketime/libfaketime.so.1)"
fi
exec ${program} "$@"`;

const script = (body: string) => ({ content: `#!/bin/sh\n${body}\n`, mode: 0o755 });

const OFTEN = "iburst minpoll -2 maxpoll -2";
const COMMON = "user root\nallow all\n";

/** In the way of CSM's nodes, which serve their own clocks when they have no source. */
export const configFor = (server: string, stratum: number) =>
  `${COMMON}server ${server} ${OFTEN}\nmakestep 1 3\nlocal stratum ${stratum} orphan\n`;

const withChrony = (name: string, config: string): HostSpec => ({
  name,
  systemd: true,
  packages: { debian: ["chrony", "faketime"] },
  files: {
    ...service("chronyd", "Time", ["ExecStart=/usr/local/sbin/chronyd -n", "TimeoutStopSec=2"]),
    "/etc/chrony/chrony.conf": config,
    // All hosts share the machine's clock, and -x keeps chronyd away from it.
    "/usr/local/sbin/chronyd": script(atHostTime("/usr/sbin/chronyd -x")),
    "/usr/local/bin/date": script(atHostTime("/usr/bin/date")),
    "/usr/local/bin/chronyc": script(`[ "$1" = makestep ] || exec /usr/bin/chronyc "$@"
mv /etc/clock-error /etc/clock-stepped && systemctl restart chronyd`),
  },
});

export const CONFIGS: Record<string, string> = {
  upstream: `${COMMON}local stratum 2\n`,
  // The time server is not the first host, so that its turn must be worked out.
  "ncn-m001": configFor("ncn-m002", 10),
  "ncn-m002": configFor("upstream", 8),
  "ncn-w001": configFor("ncn-m002", 10),
};

export const follows = (host: LabHost) =>
  until(
    async () => /^\^,\*,/m.test((await host.run("chronyc -n -c sources")).stdout),
    `${host.name} to follow a source`,
  );

/** Puts a host's clock wrong by some seconds, as in `+40`. A chronyd that is not restarted does not notice. */
export const setClock = (host: LabHost, error: string) => host.write("/etc/clock-error", error);

/** Three nodes, and a host outside the inventory that gives the time server its time. */
export async function startClocks(): Promise<Lab> {
  const lab = await startLab({
    hosts: Object.entries(CONFIGS).map(([name, config]) => withChrony(name, config)),
  });
  await lab.prepare(() => Promise.all(lab.hosts.slice(1).map(follows)));
  return lab;
}
