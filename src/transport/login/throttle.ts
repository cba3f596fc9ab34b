import { setTimeout as sleep } from "node:timers/promises";
import { getOrCreate } from "../../base/get-or-create.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { DroppedBeforeLogin } from "../failures.ts";
import type { Login } from "./login.ts";

/** Under the 10 unfinished logins at which sshd's default MaxStartups starts to drop them. */
const LOGINS_AT_ONCE = 8;
const PAUSES_MS = [50, 100, 200, 400, 800, 1600];

/** Paces logins, and repeats those that a busy server drops. */
export class LoginThrottle {
  readonly #semaphores = new Map<string, Semaphore>();

  async run<T>({ settings }: Login, attempt: () => Promise<T>): Promise<T> {
    // A ProxyCommand usually logs in to one bastion once for each host, so limit logins by ProxyCommand.
    const proxy = settings.get("proxycommand");
    const semaphore = proxy && getOrCreate(this.#semaphores, proxy, () => new Semaphore(LOGINS_AT_ONCE));
    const throttled = () => (semaphore ? semaphore.run(attempt) : attempt());
    for (const pause of PAUSES_MS) {
      try {
        return await throttled();
      } catch (error) {
        if (!(error instanceof DroppedBeforeLogin)) throw error;
      }
      await sleep(pause * (0.5 + Math.random()));
    }
    return throttled();
  }
}
