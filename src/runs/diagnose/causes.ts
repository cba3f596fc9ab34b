import type { Cause, Check } from "../../journal/diagnosis.ts";
import type { Candidate } from "../../playbook/diagnose/candidates.ts";

const isConfirmed = ({ verdict }: Check) => verdict === "confirmed";

const causedBy = ({ playbook: name }: Check, candidates: Candidate[]) =>
  candidates.find(({ playbook }) => playbook.name === name)?.playbook.causedBy ?? new Map();

/** The playbooks whose incidents can cause one that is confirmed. */
export function possibleCauses(checks: Check[], candidates: Candidate[]): Candidate[] {
  const names = checks.filter(isConfirmed).flatMap((check) => [...causedBy(check, candidates).keys()]);
  return candidates.filter(({ playbook }) => names.includes(playbook.name));
}

function shareHost(one: Check, other: Check): boolean {
  const hosts = new Set(one.findings.map(({ host }) => host));
  return other.findings.some(({ host }) => hosts.has(host));
}

/** Each confirmed incident that can cause another confirmed one. */
export function causesAmong(checks: Check[], candidates: Candidate[]): Cause[] {
  const confirmed = checks.filter(isConfirmed);
  return confirmed.flatMap((effect) =>
    confirmed
      .filter((cause) => {
        const where = cause === effect ? undefined : causedBy(effect, candidates).get(cause.playbook);
        return where === "any_host" || (where === "same_host" && shareHost(cause, effect));
      })
      .map((cause) => ({ cause: cause.playbook, effect: effect.playbook })),
  );
}

/**
 * Orders incidents so that each cause comes before its effects, and before those that cause nothing.
 * Incidents that can cause each other keep their order.
 */
export function causesFirst(names: string[], causes: Cause[]): string[] {
  const open = causes.filter(({ cause, effect }) => names.includes(cause) && names.includes(effect));
  const roots = names.filter((name) => !open.some(({ effect }) => effect === name));
  const first = roots.find((name) => open.some(({ cause }) => cause === name)) ?? roots[0] ?? names[0];
  if (first === undefined) return [];
  const rest = names.filter((name) => name !== first);
  return [first, ...causesFirst(rest, open)];
}
