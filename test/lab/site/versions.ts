import type { Packages } from "../cache/layers.ts";
import type { Files } from "../machine/disk.ts";

const etcd = ["etcd-server", "etcd-client"];

export const etcdVersions = {
  "3.4": { debian: etcd, suite: "bookworm" },
  "3.5": { debian: etcd, suite: "trixie" },
} satisfies Record<string, Packages>;

export const kubernetesVersions = {
  "1.24": { conda: ["kubernetes-server=1.24", "kubernetes-client=1.24"] },
  "1.34": { conda: ["kubernetes-server=1.34", "kubernetes-client=1.34"] },
} satisfies Record<string, Packages>;

export type KubernetesVersion = keyof typeof kubernetesVersions;

export const haproxyVersions = {
  "2.2": { debian: ["haproxy"], suite: "bullseye" },
  "2.6": { debian: ["haproxy"], suite: "bookworm" },
  "3.0": { debian: ["haproxy"], suite: "trixie" },
} satisfies Record<string, Packages>;

/** conda-forge's sshd has other default paths than Debian's, and cannot notify systemd. */
const condaSshdFiles: Files = {
  "/var/empty/.keep": "",
  "/etc/ssh/sshd_config.d/path.conf": "SetEnv PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin\n",
  "/etc/systemd/system/ssh.service.d/conda.conf": `[Service]
Type=simple
ExecStartPre=
ExecStart=
ExecStart=/usr/sbin/sshd -D -f /etc/ssh/sshd_config
ExecReload=
ExecReload=/bin/kill -HUP $MAINPID
`,
};

export const userlands = {
  debian: { packages: [], files: {} },
  /** The versions nearest to those of SLES 15 that conda-forge has. */
  sles: {
    packages: [
      { conda: ["bash=4.4", "coreutils=8.31", "util-linux=2.36"], inPlace: true },
      { conda: ["openssh=8.7"], inPlace: true },
    ],
    files: { "/usr/bin/sh": { link: "bash" }, ...condaSshdFiles },
  },
} satisfies Record<string, { packages: Packages[]; files: Files }>;
