import type { LabHost } from "../../lab/lab.ts";

/** Every file that the playbook may write, with its mode, owner and digest. */
export async function filesOf(hosts: LabHost[]): Promise<Record<string, string>> {
  const places = /^\/(etc\/kubernetes|var\/lib\/kubelet\/pki|root\/\.kube\/config|home\/\w+\/\.kube\/config)/;
  const lists = await Promise.all(
    hosts.map(async (host) =>
      Object.entries(await host.snapshot()).flatMap(([path, state]) =>
        places.test(path) ? [[`${host.name}:${path}`, state]] : [],
      ),
    ),
  );
  return Object.fromEntries(lists.flat());
}

/** A private key in PEM, or the start of any PEM in base64. */
export const KEY = /PRIVATE KEY|LS0tLS1CRUdJTi/;
