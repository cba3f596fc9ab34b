import { defineConfig } from "vitest/config";
import { define } from "./build/options.js";

const needsLab = "test/**/*.lab.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        define: { ...define },
        test: { name: "quick", include: ["test/**/*.test.ts"], exclude: [needsLab], testTimeout: 60_000 },
      },
      {
        define: { ...define },
        test: {
          name: "lab",
          include: [needsLab],
          globalSetup: "test/lab/global-setup.ts",
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
    ],
  },
});
