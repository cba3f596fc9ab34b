import { choice, kind, part, prose, readProse, reference, schemaOf } from "../grammar/keyword-kinds.ts";
import type { CauseScope } from "../model.ts";
import { INPUT, readInput } from "./declared-input.ts";

const inputs = kind(
  { type: "object", additionalProperties: { ...schemaOf(INPUT), type: ["object", "null"] } },
  (at) =>
    at.value instanceof Map
      ? new Map(at.children().map((entry) => [entry.key, readInput(entry)]))
      : at.mustBe("a mapping of names to inputs"),
);

const lines = kind(reference("texts"), (at) => at.oneOrMany().flatMap((one) => readProse(one) ?? []));

const WHERE = choice<CauseScope>(["same_host", "any_host"], "");

const causes = kind({ type: "object", additionalProperties: WHERE.schema }, (at) =>
  at.value instanceof Map
    ? new Map(at.children().map((entry) => [entry.key, WHERE.read(entry) ?? "any_host"]))
    : at.mustBe("a mapping of playbooks to same_host or any_host"),
);

/** The keys of a playbook that is a mapping, and not only a list of plays. */
export const HEADER = {
  title: prose("The incident, in one line."),
  description: prose("What goes wrong, and what the playbook does about it."),
  symptoms: lines("Error texts that point to this incident, for runbook diagnose."),
  alerts: lines("The names of the Prometheus alerts that point to it, for runbook respond."),
  caused_by: causes("The playbooks whose incidents can cause this one, for runbook diagnose to put first."),
  outcome: choice(["cures", "contains"], "Whether it removes the cause, or only limits the harm."),
  notes: prose("More for its page of the manual, in Markdown."),
  inputs: inputs("Values to set with -e, which are checked before any host is contacted."),
  detect: part(
    reference("plays"),
    "Read-only plays that run first. With no finding, there is nothing to fix.",
  ),
  plays: part(reference("plays"), "The plays that fix it."),
};
