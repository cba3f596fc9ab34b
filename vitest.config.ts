import { defineConfig } from "vitest/config";
import { define } from "./build/options.js";

const files = { lab: "test/**/*.lab.test.ts", slow: "test/**/*.slow.test.ts" };

const shared = {
  // What loads must not depend on whether this machine has Ansible. Tests that need one name it.
  env: { RUNBOOK_ANSIBLE: "none" },
  // Only test/run.sh lists what was left out. Under bare vitest, a test that cannot run fails and says why.
  runner: process.env.RUNBOOK_LEAVE_OUT === "1" ? "test/suite/leave-out.ts" : undefined,
  testTimeout: 240_000,
};

export default defineConfig({
  test: {
    projects: [
      {
        define: { ...define },
        test: { ...shared, name: "quick", include: ["test/**/*.test.ts"], exclude: Object.values(files) },
      },
      ...Object.entries(files).map(([name, pattern]) => ({
        define: { ...define },
        test: {
          ...shared,
          name,
          include: [pattern],
          globalSetup: "test/lab/global-setup.ts",
          hookTimeout: 240_000,
        },
      })),
    ],
  },
});
