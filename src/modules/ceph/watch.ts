import { stripVTControlCharacters } from "node:util";
import { sh } from "../../base/shell.ts";
import { startOf } from "../../base/text/cut.ts";
import type { HostReader } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { duration, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { daemonField } from "./client.ts";
import { findUnit } from "./units.ts";

const FATAL =
  /FAILED ceph_assert|Caught signal|ERROR|Input\/output error|No space left|missing 'type' file|failed to fetch mon config/;
/** The place among the recent events, the time, the thread and the level. */
const LOG_PREFIX = /^ *(-?\d+> )?\d{4}-\S+ [\da-f]+ +-?\d+ /gm;
const DRIVE_FAULT = /I\/O error|medium error|blk_update_request|\bnvme\d.*(timeout|reset)|\bata\d.*failed/i;

const linesOf = (log: string) =>
  stripVTControlCharacters(log)
    .split("\n")
    .map((line) => startOf(line.trim(), 200))
    .filter(Boolean);

/** A daemon that crashes follows the cause with a stack and thousands of recent events. */
export function causeIn(log: string): string[] {
  const fatal = linesOf(log.replace(LOG_PREFIX, "")).filter((line) => FATAL.test(line));
  return fatal.length > 0 ? [...new Set(fatal)].slice(0, 3) : linesOf(log).slice(-3);
}

export const driveFaultsIn = (log: string) =>
  linesOf(log)
    .filter((line) => DRIVE_FAULT.test(line))
    .slice(-5);

async function readEvidence(host: HostReader, run: string): Promise<string[]> {
  const journal = async (...words: string[]) =>
    `${(await host.run(listing(sh`timeout 20 journalctl -q --no-pager -o cat ${words}`))).stdout}`;
  const [own, kernel] = await Promise.all([
    journal("-n", "12000", `_SYSTEMD_INVOCATION_ID=${run}`),
    journal("-n", "500", "-k", "-p", "warning"),
  ]);
  return [...causeIn(own), ...driveFaultsIn(kernel).map((line) => `kernel: ${line}`)];
}

export const cephWatch = defineModule({
  name: "ceph_watch",
  summary: "Fails if one of this host's Ceph daemons has died since it was started.",
  notes: `A daemon that systemd has started again counts as having died. The failure shows the cause from that run's \
log, and the kernel's complaints about drives.`,
  example: `- ceph_watch: { name: osd.3, run: "{{ restarted.run }}", seconds: 15 }`,
  fields: {
    name: daemonField,
    run: text("The run that must last, from `ceph_restart` or `ceph_status`."),
    seconds: duration("How long to watch it.").default(0),
  },
  effect: "reads",
  async inspect({ name, run, seconds }, { host, wait }) {
    if (seconds > 0) await wait(seconds, `watching ${name}`);
    const now = await findUnit(host, name);
    const lasts = now.state === "running" && now.run === run;
    return { unit: now.unit, evidence: lasts ? undefined : await readEvidence(host, run) };
  },
  plan({ name }, { unit, evidence }) {
    if (!evidence) return { result: {} };
    return {
      result: {
        failed: true,
        msg: `${name} died again after its start. See journalctl -u ${unit}, and dmesg`,
      },
      display: evidence.length > 0 ? { text: evidence.join("\n") } : undefined,
    };
  },
});
