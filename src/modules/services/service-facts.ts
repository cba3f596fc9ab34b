import { sh } from "../../base/shell.ts";
import { toValue } from "../../base/values/value.ts";
import { listing } from "../../host/replies/output.ts";
import { defineModule } from "../module.ts";
import { systemctlOutput } from "./systemctl.ts";

const OPTIONS = ["--type=service", "--all", "--plain", "--full", "--no-legend", "--no-pager"];

const rowsOf = (table: string) =>
  table.split("\n").flatMap((row) => (row.trim() ? [row.trim().split(/\s+/)] : []));

export const serviceFacts = defineModule({
  name: "service_facts",
  summary: "Lists the host's systemd services.",
  notes:
    "Sets ansible_facts.services: for each unit, its name, state (running, stopped...), status and source.",
  example: "service_facts:",
  fields: {},
  effect: "reads",
  inspect: (_, { host }) =>
    Promise.all(
      ["list-units", "list-unit-files"].map(async (verb) =>
        systemctlOutput(await host.run(listing(sh`exec systemctl ${verb} ${OPTIONS}`)), "list the services"),
      ),
    ),
  plan(_, [loaded = "", files = ""]) {
    const services: Record<string, { name: string; state: string; status: string; source: string }> = {};
    for (const [name = "", status = ""] of rowsOf(files)) {
      services[name] = {
        name,
        state: name.includes("@.") ? "unknown" : "inactive",
        status,
        source: "systemd",
      };
    }
    for (const [name = "", load = "", active = "", sub] of rowsOf(loaded)) {
      const badState = [load, active].find((word) => ["not-found", "masked", "failed"].includes(word));
      const status = badState ?? services[name]?.status ?? active;
      services[name] = { name, state: sub === "running" ? sub : "stopped", status, source: "systemd" };
    }
    const facts = toValue({ services });
    return { result: { ansible_facts: facts }, facts: new Map([["ansible_facts", facts]]) };
  },
});
