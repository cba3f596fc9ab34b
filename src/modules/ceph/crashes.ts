import * as z from "zod";
import type { Table } from "../../base/display.ts";
import { startOf } from "../../base/text/cut.ts";
import type { Output } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { jsonOutput } from "../commands/program-output.ts";
import { ceph } from "./client.ts";

export const crashSchema = z.object({
  id: z.string(),
  daemon: z.string(),
  host: z.string(),
  cause: z.string(),
});

export type Crash = z.infer<typeof crashSchema>;

const reportSchema = z.object({
  crash_id: z.string(),
  entity_name: z.string().default("an unknown daemon"),
  utsname_hostname: z.string().default(""),
  io_error: z.boolean().optional(),
  io_error_devname: z.string().optional(),
  assert_condition: z.string().optional(),
  assert_func: z.string().optional(),
});

function causeOf(report: z.infer<typeof reportSchema>): string {
  if (report.io_error) return `an I/O error on ${report.io_error_devname ?? "its drive"}`;
  if (!report.assert_condition) return "a signal or an exception";
  return startOf(`assert(${report.assert_condition}) in ${report.assert_func}`, 160);
}

/** The manager answers this, so it hangs while there is none. */
export const listNewCrashes = (seconds: number) =>
  listing(ceph(seconds, "crash", "ls-new", "--format", "json"));

export const parseCrashes = (output: Output): Crash[] =>
  jsonOutput("ceph crash ls-new", output, z.array(reportSchema)).map((report) => ({
    id: report.crash_id,
    daemon: report.entity_name,
    host: report.utsname_hostname,
    cause: causeOf(report),
  }));

export const crashTable = (crashes: Crash[]): Table => ({
  columns: ["crash", "daemon", "cause"],
  rows: crashes.map(({ id, daemon, cause }) => [id, daemon, cause]),
});
