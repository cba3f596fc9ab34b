import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["*.sample.ts"], runner: "../leave-out.ts" } });
