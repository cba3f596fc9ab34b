import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, startLab } from "../../lab/lab.ts";
import { packageHost, setUpPackages } from "../../lab/packages/hosts.ts";
import { benchFor } from "./bench.ts";

const MANAGERS = ["apt", "zypper"] as const;

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: MANAGERS.map((name) => packageHost(name, [name])) });
  await Promise.all(lab.hosts.map(setUpPackages));
});
afterAll(() => lab?.stop());

test.concurrent.each(MANAGERS)(
  "%s shows every package, writes nothing in a dry run, and is undone",
  async (manager) => {
    const { host, install, versioned, state, write, task, runbook } = benchFor(lab, manager);
    await install(versioned("demo", "1.0"), versioned("demo-lib", "1.0"), "tool");
    const before = await state();
    const apply = await write(task({ name: ["demo", "successor"], state: "latest", update_cache: true }));

    // SQLite readers write to its -shm file, zypper saves its cookies, and the scratch folder comes and goes in /var/tmp.
    const files = async () =>
      Object.fromEntries(
        Object.entries(await host.snapshot({ times: true })).filter(
          ([path]) => !/-shm$|YaST2|^\/var\/tmp$/.test(path),
        ),
      );
    const untouched = await files();
    const plan = await runbook([...apply, "--dry-run"]);
    expect(await files()).toEqual(untouched);
    for (const line of ["-demo 1.0-1", "+demo 2.0-1", "+demo-lib 2.0-1", "-extra 1.0-1", "+successor 1.0-1"])
      expect(plan).toContain(line);

    await runbook([...apply, "--yes"]);
    expect(await state()).toMatch(/demo-lib 2\.0.*successor/s);
    await runbook(["rollback", "--yes"]);
    expect(await state()).toBe(before);
  },
);
