import { defineConfig } from "vitest/config";
import { define } from "./build/options.js";

const files = { lab: "test/**/*.lab.test.ts", slow: "test/**/*.slow.test.ts" };

// What loads must not depend on whether this machine has Ansible. Tests that need one name it.
const env = { RUNBOOK_ANSIBLE: "none" };

export default defineConfig({
  test: {
    projects: [
      {
        define: { ...define },
        test: {
          name: "quick",
          env,
          include: ["test/**/*.test.ts"],
          exclude: Object.values(files),
          testTimeout: 240_000,
        },
      },
      ...Object.entries(files).map(([name, pattern]) => ({
        define: { ...define },
        test: {
          name,
          env,
          include: [pattern],
          globalSetup: "test/lab/global-setup.ts",
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      })),
    ],
  },
});
