import { type HostSpec, type LabHost, until } from "../../lab.ts";
import { disabledService } from "../../site/units.ts";

/** Adds rsyslog, which takes its lines on a socket of its own, and logrotate. */
export const withSyslog = (node: HostSpec): HostSpec => ({
  ...node,
  packages: [node.packages ?? [], { debian: ["rsyslog", "logrotate"] }].flat(),
  files: {
    ...node.files,
    ...disabledService("rsyslog", "Logging", ["Type=notify", "ExecStart=/usr/sbin/rsyslogd -n -iNONE"]),
    "/etc/rsyslog.conf": `module(load="imuxsock" SysSock.Name="/run/syslog")\n*.* -/var/log/messages\n`,
    // With no postrotate, rsyslog goes on writing to the rotated file.
    "/etc/logrotate.conf": "/var/log/messages {\n  rotate 9\n  dateext\n  create\n}\n",
  },
});

export const LOGGER = "logger -u /run/syslog";

/** Gives the host an empty /var of 32 MiB, which also holds runbook's receipts and backups. */
export async function freshVar(host: LabHost): Promise<void> {
  await host.sh("systemctl stop rsyslog; while umount -Rl /var 2>/dev/null; do :; done");
  await host.mountSmallDisk("/var", "32m");
  await host.sh(`mkdir -p /var/log /var/lib/logrotate /var/tmp; ln -s /run /var/run
    systemctl reset-failed; systemctl start rsyslog; ${LOGGER} started`);
  await until(async () => (await host.run("test -s /var/log/messages")).code === 0, "rsyslog's first line");
}

/** Rotates the log, and floods rsyslog until the disk has no block left. */
export async function flood(host: LabHost): Promise<void> {
  await host.sh("logrotate -f /etc/logrotate.conf");
  const line = "kubelet: orphaned pod found, but volume paths are still present on disk. ".repeat(50);
  const burst = `yes '${line}' | head -n 2000 | ${LOGGER} --size 4096; stat -f -c %a /var`;
  await until(async () => (await host.sh(burst)) === "0", "/var to fill");
}
