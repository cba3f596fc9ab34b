import { toValue } from "../../src/base/values/value.ts";
import { shown } from "../../src/modules/flow/message.ts";
import type { Lab } from "../lab/lab.ts";
import type { Case } from "./cases.ts";
import type { Step } from "./outcome.ts";
import { jsonLines, SITE, startSite } from "./site.ts";

const env = {
  ANSIBLE_CALLBACK_PLUGINS: `${SITE}/callbacks`,
  ANSIBLE_STDOUT_CALLBACK: "events",
  ANSIBLE_PIPELINING: "true",
  ANSIBLE_SSH_USETTY: "false",
  PYTHONPYCACHEPREFIX: "/tmp/python",
};

export const startSiteWithAnsible = () => startSite({ operator: { packages: { conda: ["ansible=13"] } } });

/** Runs a case that has been prepared. */
export async function runAnsible(lab: Lab, { flags = [] }: Case) {
  const command = ["ansible-playbook", "-i", `${SITE}/inventory`, "case.yaml", ...flags];
  const { code, stdout, stderr } = await lab.operator.start(command, { env, cwd: "/play", input: "" }).done;
  const steps: Step[] = jsonLines(stdout).map((step) => ({
    ...step,
    messages: step.messages.map(toValue).map(shown),
  }));
  return { code, steps, stderr };
}

function stepsOf(events: ReturnType<typeof jsonLines>): Step[] {
  const modules = new Map(
    events.filter(({ type }) => type === "task-started").map(({ step, module }) => [step, module]),
  );
  return events
    .filter(({ type, step }) => type === "task-finished" && modules.has(step))
    .map(({ host, step, status, ignored, displays = [] }) => ({
      host,
      module: modules.get(step),
      status: ignored && status === "failed" ? "ignored" : status,
      messages: displays.map(({ text }) => text),
    }));
}

export async function runRunbook(lab: Lab, one: Case) {
  const flags = ["-i", `${SITE}/inventory`, "--yes", "--json", "--on-failure", "keep", ...(one.flags ?? [])];
  const { code, stdout, stderr } = await lab.runbook(["apply", "./case.yaml", ...flags], { cwd: "/play" });
  const events = jsonLines(stdout);
  const said = [stderr, ...events.map(({ message }) => message)].filter(Boolean).join("\n");
  return { code, events, steps: stepsOf(events), said };
}
