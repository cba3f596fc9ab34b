import { readFileSync } from "node:fs";

/** What Ceph 16.2.15 printed in the lab after osd.1 had crashed. The maps lack their pools, addresses and modules. */
export const recorded = (name: string) =>
  readFileSync(new URL(`recorded/${name}.txt`, import.meta.url), "utf8");

export const printed = (stdout: string, stderr = "") => ({
  code: 0,
  stdout: Buffer.from(stdout),
  stderr: Buffer.from(stderr),
  cut: [],
});
