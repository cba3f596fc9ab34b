import type { RunState } from "../journal/state.ts";

/** A host gives back only the start of a holder's description, in which the reason comes last. */
const LONGEST = { name: 80, reason: 300 };

function shortened(text: string, most: number): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : characters.join("");
}

const timeOf = (at: string) => at.replace(/T(.*)\..*/, " $1 UTC");

/**
 * What whoever meets a run's lock is told, after "held by". The words are stored on the host as they are,
 * so that every release can show them. They come from the journal, where secrets are masked already.
 */
export function describeHolder(
  { started, command }: Pick<RunState, "started" | "command">,
  process: string,
  askedAt?: Date,
): string {
  if (!started || !command) throw new Error("the run has not begun");
  const who = `${shortened(command.operator ?? command.user, LONGEST.name)} on ${command.machine}`;
  const what = `runbook ${command.command} of ${started.playbook}, run ${started.run}`;
  const reason = command.reason ?? started.reason;
  return [
    `${who}, with ${what}, since ${timeOf(command.at)} (${process})`,
    askedAt && `It has only been waiting at a prompt since ${timeOf(askedAt.toISOString())}`,
    reason && `${command.reason ? "Reason" : "The run's reason"}: "${shortened(reason, LONGEST.reason)}"`,
  ]
    .filter(Boolean)
    .join(". ");
}
