// The roles that `npm run corpus:roles` runs, each with what a node must have for it to do its work.

export interface Role {
  /** Below the folder of the checkouts. */
  path: string;
  vars?: Record<string, unknown>;
  /** Shell code that prepares each host. */
  given?: string;
  systemd?: true;
  /** The hosts have zypper, and the lab's repository once `given` has run `set-up-packages`. */
  zypper?: true;
  /** Shell code that prints what files do not show. */
  look?: string;
  /** The role's own commands that have no undo, and the paths that they write. */
  stays?: { commands: string[]; paths: string[] };
}

const CSM = "Cray-HPE+csm-config/ansible/roles";
const UAN = "Cray-HPE+uan/ansible/roles";

/** Makes Debian pass for SLES with both tools. */
export const AS_SLES = `rm /etc/os-release /etc/debian_version; cat >/etc/os-release <<'END'
NAME="SLES"
VERSION="15-SP5"
VERSION_ID="15.5"
PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"
ID="sles"
ID_LIKE="suse"
END`;

/** A stand-in for a program that only a real node has. */
const standIn = (path: string, code: string) =>
  `mkdir -p "$(dirname ${path})"; cat >${path} <<'END'\n#!/bin/sh\n${code}\nEND\nchmod +x ${path}`;

/** A stand-in for one of the site's web services, on the host's own port 80. It gives one answer. */
const served = (name: string, type: string, body: string) => `echo 127.0.0.1 ${name} >>/etc/hosts
cat >/opt/answer <<'END'\n${body}\nEND
setsid -f python3 -Bc 'from http.server import *
class Handler(BaseHTTPRequestHandler):
  def do_GET(self):
    self.send_response(200); self.send_header("Content-Type", "${type}"); self.end_headers()
    self.wfile.write(open("/opt/answer", "rb").read())
HTTPServer(("127.0.0.1", 80), Handler).serve_forever()' >/dev/null 2>&1
timeout 20 sh -c 'until curl -so /dev/null http://${name}/; do sleep 0.1; done'`;

const unit = (name: string) =>
  `printf '[Service]\\nExecStart=/bin/sleep 1d\\n[Install]\\nWantedBy=multi-user.target\\n' >/etc/systemd/system/${name}.service
systemctl daemon-reload`;
const unitState = (name: string) => `systemctl is-active ${name}; systemctl is-enabled ${name}`;

const ANCHORS = "/usr/share/pki/trust/anchors";
const UPDATE = "/usr/lib/ca-certificates/update.d";
const certificates = {
  given: `mkdir -p /etc/cray/ca ${ANCHORS} /etc/ca-certificates/update.d /var/lib/ca-certificates
echo 'the platform CA' >/etc/cray/ca/certificate_authority.crt
${standIn(`${UPDATE}/99certbundle.run`, `cat ${ANCHORS}/* >"$statedir/ca-bundle.pem"`)}
${standIn(`${UPDATE}/70openssl.run`, `ls ${ANCHORS} >"$statedir/openssl"`)}`,
  stays: {
    commands: [`${UPDATE}/70openssl.run`, `${UPDATE}/99certbundle.run`],
    paths: ["/var/lib/ca-certificates/ca-bundle.pem", "/var/lib/ca-certificates/openssl"],
  },
};

const hardware = [
  ["x3000c0s1b0n0", "Management", "Master"],
  ["x3000c0s7b0n0", "Management", "Worker"],
  ["x3000c0s8b0n0", "Management", "Storage"],
  ["x3000c0s9b0n0", "Application", "UAN"],
  ["x1000c0s0b0n0", "Compute"],
].map(([Xname, Role, SubRole]) => ({ Xname, ExtraProperties: { Role, SubRole } }));

const NETWORK = "/etc/sysconfig/network";

export const ROLES: Role[] = [
  { path: `${CSM}/csm.ca_cert`, ...certificates },
  {
    path: `${CSM}/csm.cn.dns-resolver`,
    given: `mkdir -p ${NETWORK}; echo 'NETCONFIG_DNS_RESOLVER_OPTIONS="ndots:2"' >${NETWORK}/config
echo 'nameserver 127.0.0.1' >/etc/resolv.conf
${standIn("/usr/sbin/netconfig", `. ${NETWORK}/config; echo "options $NETCONFIG_DNS_RESOLVER_OPTIONS" >>/etc/resolv.conf`)}`,
    stays: { commands: ["netconfig update -f"], paths: ["/etc/resolv.conf"] },
  },
  { path: `${CSM}/csm.cn.exclude-module`, given: "mkdir -p /etc/modprobe.d" },
  {
    path: `${CSM}/csm.cn.limits`,
    given: "mkdir -p /etc/security/limits.d; echo '* soft nproc 4096' >/etc/security/limits.d/90-nproc.conf",
  },
  {
    path: `${CSM}/csm.cn.localtime`,
    given: `mkdir -p /usr/share/zoneinfo/America; cd /usr/share/zoneinfo; touch UTC America/Chicago
ln -sf /usr/share/zoneinfo/UTC /etc/localtime`,
  },
  { path: `${CSM}/csm.cn.ntp`, given: "echo 'pool old iburst' >/etc/chrony.conf" },
  {
    path: `${CSM}/csm.cn.rsyslog`,
    vars: { rsyslog_on_ncn: true },
    systemd: true,
    given: unit("rsyslog"),
    look: unitState("rsyslog"),
  },
  {
    path: `${CSM}/csm.ncn.download_utils`,
    given: served("rgw-vip.nmn", "application/octet-stream", "#!/bin/sh\necho 1.0"),
    stays: { commands: ["csi version"], paths: [] },
  },
  {
    path: `${CSM}/csm.ncn.hsn_bonding`,
    vars: {
      hsn_bond_enable: true,
      hsn_bond_ip: "10.253.254.1",
      hsn_bond_netmask: "255.255.0.0",
      hsn_bond_mac: "b2:00:00:00:00:01",
    },
    // Ansible 13 has `ipaddr` only under its collection's name.
    given: `mkdir -p ${NETWORK} /etc/wicked/scripts /etc/sysctl.d /root/.ansible/plugins/filter
echo 'from ansible_collections.ansible.utils.plugins.filter.ipaddr import FilterModule' >/root/.ansible/plugins/filter/ipaddr.py
ip link add hsn0 address 02:00:00:00:00:10 type veth peer name hsn1 address 02:00:00:00:00:11
for n in 0 1; do ip address add 10.253.0.1$n/16 dev hsn$n; ip link set hsn$n up; done
${standIn("/usr/sbin/wicked", 'echo "$@" >>/var/log/wicked')}`,
    stays: { commands: ["wicked ifreload macvlan0 macvlan1 bond1"], paths: ["/var/log/wicked"] },
  },
  { path: `${CSM}/csm.ncn.pdsh`, given: served("cray-sls", "application/json", JSON.stringify(hardware)) },
  {
    path: `${CSM}/csm.ncn.sat`,
    given: "mkdir -p /root/.config/sat; echo '[api_gateway]' >/root/.config/sat/sat.toml",
  },
  {
    path: `${CSM}/csm.ncn.sysctl`,
    given: "printf '# tuned\\nnet.ipv4.conf.all.arp_ignore=0\\n' >/etc/sysctl.conf",
    look: "cat /proc/sys/net/ipv4/conf/all/arp_*",
  },
  {
    path: `${CSM}/csm.sbps.enable_spire`,
    systemd: true,
    given: `${unit("spire-agent")}\n${standIn("/opt/cray/cray-spire/spire-agent", ":")}`,
    look: `${unitState("spire-agent")}; stat -c %h /opt/cray/cray-spire/spire-agent`,
  },
  {
    path: `${CSM}/csm.sbps.install_enable_marshal`,
    systemd: true,
    zypper: true,
    given: `set-up-packages; cd /tmp; cat >spec <<'END'
Name: sbps-marshal
Version: 0.0.9
Release: 1
Summary: A stand-in
License: MIT
BuildArch: noarch
%description
%install
mkdir -p %{buildroot}/opt/sbps-marshal; echo 0.0.9 >%{buildroot}/opt/sbps-marshal/version
%files
/opt/sbps-marshal
END
rpmbuild --quiet -bb --define '_topdir /tmp/rpm' --define '_rpmdir /srv/packages/rpm/repo' --define '__os_install_post %{nil}' --define '__check_files %{nil}' spec
createrepo_c --quiet /srv/packages/rpm/repo
${unit("sbps-marshal")}`,
    look: `${unitState("sbps-marshal")}; rpm -qa | sort`,
  },
  { path: `${CSM}/csm.storage.smartmon`, systemd: true, given: unit("smart"), look: unitState("smart") },
  { path: `${UAN}/uan_ca_cert`, ...certificates },
  {
    path: `${UAN}/uan_motd`,
    vars: { uan_motd_content: "Maintenance on Monday" },
    given: "echo Welcome >/etc/motd",
  },
];
