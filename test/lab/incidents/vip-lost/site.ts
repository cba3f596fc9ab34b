import { type LabHost, until } from "../../lab.ts";
import { gatewayAddress } from "../../network.ts";
import { gatewayKeepalivedFiles, keepalivedPackages } from "../../site/keepalived.ts";
import { type Site, type SiteOptions, startSite } from "../../site/start.ts";
import { service } from "../../site/units.ts";

const gateway = service("rgw", "Stands in for Ceph's gateway", [
  "ExecStart=/usr/bin/busybox httpd -f -p 8080 -h /srv/rgw",
]);

export async function holdersOf(address: string, hosts: LabHost[]): Promise<string[]> {
  const found = await Promise.all(hosts.map((host) => host.sh(`ip -o address show to ${address}`)));
  return hosts.filter((_, index) => found[index] !== "").map(({ name }) => name);
}

/** A site whose two storage nodes share `rgw-vip`, as its masters share the API's address. */
export async function startVipSite(options: SiteOptions = {}): Promise<Site> {
  const site = await startSite({
    workers: 0,
    storage: 2,
    ...options,
    customise(plain) {
      const node = {
        ...plain,
        packages: [plain.packages, { debian: ["nftables", "iputils-arping"] }].flat(),
      };
      if (node.name.startsWith("ncn-s")) {
        node.packages.push(keepalivedPackages);
        node.files = {
          ...node.files,
          ...gatewayKeepalivedFiles,
          ...gateway,
          "/srv/rgw/index.html": "buckets\n",
        };
      }
      return options.customise?.(node) ?? node;
    },
  });
  return site.lab.prepare(async () => {
    await Promise.all(site.storage.map((host) => host.sh("systemctl -q enable --now keepalived")));
    await until(
      async () => (await holdersOf(gatewayAddress, site.storage)).length === 1,
      "a holder of rgw-vip",
    );
    return site;
  });
}
