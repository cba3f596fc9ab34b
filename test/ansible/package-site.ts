import { type Lab, type LabOptions, startLab } from "../lab/lab.ts";
import { packageHost, setUpPackages } from "../lab/packages/hosts.ts";
import type { Case } from "./cases.ts";

/** These cases need package managers, and take too long for `npm test`. */
export const needsPackages = ({ topic }: Case) => topic === "packages";

/** Ansible's zypper modules are in community.general, and its others use the managers' Python libraries. */
export const WITH_ANSIBLE: LabOptions = {
  operator: { packages: { conda: ["ansible-core=2.20", "ansible"] } },
  packages: { debian: ["python3-apt"] },
};

/** `web1` of site/inventory, with apt, dnf and zypper. */
export async function startPackageSite(options: LabOptions = {}): Promise<Lab> {
  const lab = await startLab({ hosts: [packageHost("web1")], ...options });
  await setUpPackages(lab.host("web1"));
  return lab;
}
