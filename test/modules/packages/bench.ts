import { expect } from "vitest";
import type { Lab } from "../../lab/lab.ts";
import type { ManagerName } from "../../lab/packages/hosts.ts";

/** How each manager installs by hand, and names a version. */
const BY_HAND = {
  apt: {
    install: "apt-get -qq --allow-downgrades install",
    versioned: (name, version) => `${name}=${version}-1`,
  },
  zypper: { install: "zypper -qn install --oldpackage", versioned: (name, version) => `${name}=${version}` },
  dnf: { install: "dnf -qy install", versioned: (name, version) => `${name}-${version}` },
};

/** Playbooks for the lab's host that is named after its package manager. */
export function benchFor(lab: Lab, manager: ManagerName) {
  const host = lab.host(manager);
  const env = { RUNBOOK_STATE_DIR: `/root/${manager}` };
  const { install, versioned } = BY_HAND[manager];
  async function runbook(args: string[], exitCode = 0) {
    const { code, stdout, stderr } = await lab.runbook(args, { env });
    expect(code, stdout + stderr).toBe(exitCode);
    return (stdout + stderr).replace(/\s+/g, " ");
  }
  async function write(...tasks: object[]) {
    await lab.operator.write(`/root/${manager}.yaml`, JSON.stringify([{ hosts: "all", tasks }]));
    return ["apply", `/root/${manager}.yaml`, "-i", `${manager},`];
  }
  return {
    host,
    env,
    runbook,
    write,
    versioned,
    task: (args: object) => ({ [manager]: args }),
    state: () => host.sh("package-state"),
    install: (...names: string[]) => host.sh(`${install} ${names.join(" ")} 2>&1`),
    reset: () => Promise.all([host.sh("reset-packages"), lab.operator.sh(`rm -rf /root/${manager}`)]),
  };
}
