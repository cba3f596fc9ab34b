import { expect, test, vi } from "vitest";
import { isHealthCheck, loadCandidates, loadChecks } from "../../../src/playbook/diagnose/candidates.ts";
import { Survey } from "../../../src/runs/diagnose/survey.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";

const wholes = () => builtIn(loadCandidates).filter(isHealthCheck);

/** In the checkout, ./playbooks would hide the built-in ones. */
function builtIn(load: typeof loadChecks) {
  const cwd = vi.spyOn(process, "cwd").mockReturnValue("/nowhere");
  try {
    return load(new Map()).candidates;
  } finally {
    cwd.mockRestore();
  }
}

test("a built-in playbook without its fix's tasks has the same header and check", () => {
  const about = ({ playbook: { name, title, outcome, symptoms, causedBy, inputs, detect, plays } }) => ({
    ...{ name, title, outcome, symptoms, causedBy },
    plays: plays.map(({ name, hosts }) => [name, hosts]),
    inputs: [...(inputs?.keys() ?? [])],
    detect: detect.map(({ name, nodes }) => [name, nodes.length]),
  });
  const checks = builtIn(loadChecks);
  expect(checks.flatMap(({ playbook }) => playbook.plays.flatMap(({ nodes }) => nodes))).toEqual([]);
  expect(checks.map(about)).toEqual(wholes().map(about));
});

test("and is for the same inventories", async () => {
  const at = fakeWorkspace();
  const groups = ["masters", "workers", "storage", "etcd", "ceph", "balancers", "openstack", "amphorae"];
  const [checks, all] = [builtIn(loadChecks), wholes()];
  const sites = groups.flatMap((one, index) =>
    groups.slice(index).map((other) => [...new Set([one, other])]),
  );
  for (const site of sites) {
    at.writeBeside("site.ini", site.map((group) => `[${group}]\nhost-${group}\n`).join(""));
    const unfit = async (candidates: typeof checks) => {
      const flags = { inventory: [`${at.folder}/site.ini`], deadline: 1 };
      const survey = await Survey.of({ ...at, forks: 1, passwords: {} }, candidates, flags);
      return candidates.flatMap((one) => survey.checkerOf(one).misfit?.playbook ?? []);
    };
    expect(await unfit(checks), `${site}`).toEqual(await unfit(all));
  }
});
