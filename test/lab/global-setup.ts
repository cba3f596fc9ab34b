import { execFileSync } from "node:child_process";
import { baseImage } from "./cache/layers.ts";
import { checkout } from "./lab.ts";
import { machineHas } from "./machine/needs.ts";

export default async function setup(): Promise<void> {
  execFileSync(process.execPath, ["build/bundle.js"], { cwd: checkout, stdio: "inherit" });
  if (machineHas("namespaces")) await baseImage();
}
