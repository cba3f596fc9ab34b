import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../base/shell.ts";
import type { Shell } from "../../host/reader.ts";
import script from "./connect.sh?raw";

const NO_CLIENT = 99;

/** Opens a TCP connection from the host. Gives the server's greeting, if asked for; undefined if it does not open. */
export async function connect(
  host: Shell,
  { address, port, seconds, greet }: { address: string; port: number; seconds: number; greet?: boolean },
): Promise<Buffer | undefined> {
  const settings = sh`address=${address} port=${port} seconds=${seconds} greet=${greet ? "yes" : ""}`;
  const { code, stdout } = await host.run(sh`${settings}\n${shellCode(script)}`);
  if (code === NO_CLIENT) throw new TaskFailure("cannot try a port: the host has neither bash nor nc");
  return code === 0 ? stdout : undefined;
}
