import { afterAll, beforeAll, test } from "vitest";
import { type Lab, startLab } from "../../lab/lab.ts";
import { packageHost, setUpPackages } from "../../lab/packages/hosts.ts";
import { cases } from "../cases.ts";
import { expectContract, SHELLS } from "../contract.ts";

/** The package managers' own records, which `package-state` reads. packages.lab.test.ts shows that a dry run leaves them. */
const RECORDS =
  "^/(var/(log|cache|tmp|lib/(apt|dpkg|rpm|zypp|dnf|YaST2))|run|tmp|srv/gnupg)(/|$)|\\.(dpkg-dist|rpmnew)$";

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: SHELLS.map((name) => packageHost(name)) });
  await Promise.all(lab.hosts.map(setUpPackages));
  await Promise.all(
    lab.hosts.map((host) => host.sh(`ln -sf $(command -v ${host.name}) /bin/sh; usermod -s /bin/sh root`)),
  );
});
afterAll(() => lab?.stop());

// The cases take the shells in turn, so that each package manager meets all three.
for (const [index, one] of cases.filter(({ needsRepositories }) => needsRepositories).entries()) {
  const given = `reset-packages; { ${one.given ?? ":"}; } >&2`;
  test(`${one.module} ${one.name}`, () =>
    expectContract(
      { lab, hosts: [lab.hosts[index % SHELLS.length]] },
      { ...one, given, look: "package-state", volatile: RECORDS },
    ));
}
