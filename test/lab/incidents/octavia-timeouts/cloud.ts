import { type Lab, type LabHost, startLab, until } from "../../lab.ts";
import { virtualAddress } from "../../network.ts";
import { program } from "../../site/units.ts";
import { apiServerFiles } from "./api-server.ts";

export const LISTENER = "5b1f0c52-7d0e-4c39-9a55-0d6c1e7a6443";
export const BALANCER = "c2a4e9d7-31b8-4f60-8e12-6f3b9a0d5c11";
const STATE = "/var/lib/cloud.json";

/** Fails if the balancer does not let it be silent for 3 seconds. */
export const quietWatch = `curl -sSk -o /dev/null -w 'HTTP %{http_code} after %{time_total}s\\n' 'https://${virtualAddress}:6443/api/v1/pods?watch=1'`;

export interface Deployment {
  /** `queens` has a file for each listener and no timeouts in its API. `train` has one file, and has them. */
  release: "queens" | "train";
  /** The idle limits, in milliseconds. */
  client: number;
  member: number;
}

const inventory = `[openstack]
localhost ansible_connection=local

[amphorae]
amphora-[1:2] ansible_user=cloud-user
`;

/** Gives HAProxy its namespace and address, and makes the user that operators log in as. An image has no socat. */
const setUpAmphora = (address: string, active: boolean) => `
  ip netns add amphora-haproxy
  ip link add eth1 link eth0 netns amphora-haproxy type macvlan mode bridge
  ip netns exec amphora-haproxy sh -ec '
    ip link set lo up; ip link set eth1 up; ip address add ${address}/16 dev eth1
    ip address add ${active ? `${virtualAddress}/16 dev eth1` : `${virtualAddress}/32 dev lo`}
    echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'
  cp /usr/bin/socat /opt/socat && rm /usr/bin/socat
  useradd -m -p '*' cloud-user
  cp -r /root/.ssh /home/cloud-user && chown -R cloud-user /home/cloud-user`;

const peerAddress = (index: number) => `10.252.2.${index + 1}`;

/** An active/standby pair of amphorae before one API server. The operator's host has the `openstack` command. */
export class Cloud {
  readonly amphorae: LabHost[];

  private constructor(readonly lab: Lab) {
    this.amphorae = lab.hosts.slice(1);
  }

  static async start(): Promise<Cloud> {
    const common = { systemd: true, packages: { debian: ["haproxy"] } };
    const files = {
      "/usr/local/bin/amphora-agent": program("../incidents/octavia-timeouts/amphora-agent.sh"),
      "/var/lib/octavia/haproxy-default-user-group.conf": "global\n    group nogroup\n",
      "/etc/sudoers.d/cloud-user": { content: "cloud-user ALL=(ALL) NOPASSWD: ALL\n", mode: 0o440 },
    };
    const lab = await startLab({
      hosts: [
        { name: "master-0", ...common, files: apiServerFiles },
        ...["amphora-1", "amphora-2"].map((name) => ({ name, ...common, files })),
      ],
      operator: {
        files: {
          "/usr/local/bin/openstack": program("../incidents/octavia-timeouts/openstack.py"),
          "/etc/runbook/inventory": inventory,
          "/root/openrc": "export OS_AUTH_URL=http://localhost:5000\n",
        },
      },
    });
    const cloud = new Cloud(lab);
    return lab.prepare(async () => {
      await Promise.all(
        cloud.amphorae.map((host, index) => host.sh(setUpAmphora(peerAddress(index), index === 0))),
      );
      await lab.host("master-0").sh("systemctl start api");
      return cloud;
    });
  }

  /** Builds the balancer anew. From Train on it has a second listener, on port 443, in the same file. */
  async deploy({ release, client, member }: Deployment): Promise<void> {
    const listener = (id: string, name: string, port: number) => ({
      ...{ id, name, protocol_port: port },
      ...{ timeout_client_data: client, timeout_member_data: member },
    });
    const router = listener("9e7d3a10-52c4-4b8f-b6a1-7c20f4e80443", "router", 443);
    const state = {
      release,
      balancer: { id: BALANCER, provider: "amphora", vip_address: virtualAddress },
      listeners: [listener(LISTENER, "api", 6443), ...(release === "queens" ? [] : [router])],
      amphorae: Object.fromEntries(this.amphorae.map(({ name }, index) => [name, peerAddress(index)])),
      member: this.lab.host("master-0").address,
    };
    await Promise.all(
      this.amphorae.map((host) => host.sh("systemctl stop 'haproxy-*'; rm -rf /var/lib/octavia/*/")),
    );
    await this.lab.operator.write(STATE, JSON.stringify(state));
    await this.lab.operator.sh("openstack deploy");
    const answers = async () =>
      (await this.lab.operator.run(`curl -sk https://${virtualAddress}:6443`)).code === 0;
    await until(answers, "the API to answer through the balancer");
  }

  /** Changes what the cloud's API says, with a jq filter. The amphorae do not learn of it. */
  async amend(filter: string): Promise<void> {
    await this.lab.operator.write(
      STATE,
      await this.lab.operator.sh(`jq "$FILTER" ${STATE}`, { env: { FILTER: filter } }),
    );
  }

  /** Each amphora's configuration. */
  files(): Promise<string[]> {
    return Promise.all(this.amphorae.map((host) => host.sh("cat /var/lib/octavia/*/haproxy.cfg")));
  }
}
