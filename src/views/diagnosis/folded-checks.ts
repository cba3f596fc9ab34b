import { groupBy } from "../../base/group.ts";
import type { Check } from "../../journal/diagnosis.ts";
import { type Block, item } from "../layout/blocks.ts";
import { forEachHost } from "../layout/each-host.ts";
import { hostRange } from "../layout/host-range.ts";
import { gapBlocks } from "./gaps.ts";

const namesOf = (checks: Check[]) => checks.map(({ playbook }) => playbook).join(", ");

/** What the checks' authors say of a healthy site, such as what was not looked at. */
function noteBlocks(checks: Check[]): Block[] {
  const notes = checks.flatMap(({ looks }) =>
    looks
      .filter(({ module }) => module === "debug")
      .flatMap(({ results }) => results)
      .flatMap(({ host, displays = [] }) => displays.flatMap(({ text }) => (text ? { host, text } : []))),
  );
  return [...groupBy(notes, ({ text }) => text)].map(([text, same]) => {
    const hosts = [...new Set(same.map(({ host }) => host))];
    return forEachHost(item(text, { hosts: hostRange(hosts) }), hosts.length, "from");
  });
}

/** The checks that found nothing in one item, and those that failed in one for each cause. */
export function foldedCheckBlocks(checks: Check[]): Block[] {
  const clear = checks.filter(({ verdict }) => verdict === "ruled-out");
  const listed = clear.filter(({ notInstalled }) => !notInstalled);
  const failed = groupBy(
    checks.filter(({ verdict }) => verdict === "unchecked"),
    ({ gaps }) => JSON.stringify([...new Set(gaps.map(({ host, message }) => `${host} ${message}`))].sort()),
  );
  const notes = [...noteBlocks(clear), ...gapBlocks(clear.flatMap(({ gaps }) => gaps))];
  return [
    ...(listed.length > 0 ? [item(`${namesOf(listed)}: ruled out`, { mark: "ok", body: notes })] : notes),
    ...[...failed.values()].map((same) =>
      item(`${namesOf(same)}: could not be checked`, { mark: "unknown", body: gapBlocks(same[0].gaps) }),
    ),
  ];
}
