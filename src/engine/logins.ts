import { Exit, type Problem, Refusal } from "../base/problem.ts";
import { Slots } from "../base/slots.ts";
import type { Account } from "../host/account.ts";
import { foldHosts } from "../inventory/fold.ts";
import type { Playbook } from "../playbook/model.ts";
import { leavesOf } from "../playbook/walk.ts";
import type { Stage } from "./job.ts";
import { forAll } from "./keywords.ts";
import { choosesLater, hostsOf } from "./play-hosts.ts";
import { login, reach } from "./route.ts";
import type { Run } from "./run.ts";
import { troubleOf } from "./trouble.ts";
import { Variables } from "./variables.ts";

/** Every account that the playbook's tasks use, as far as that is known before they run. */
export function accountsUsed(stage: Stage, { detect, plays }: Playbook): Account[] {
  return [...detect, ...plays]
    .filter((play) => !choosesLater(play))
    .flatMap((play) => {
      const tasks = [...leavesOf(play)].flatMap((node) =>
        node.kind === "task" && node.effect !== "none" ? node : [],
      );
      const ways = tasks.map((node) => ({ node, way: { ...login(node), delegateTo: node.delegateTo } }));
      const distinct = new Map(ways.map((one) => [JSON.stringify(one.way), one]));
      return [...distinct.values()].flatMap(({ node, way }) =>
        hostsOf(stage, play).hosts.flatMap(
          (host) =>
            forAll(() => reach(way, new Variables(stage.run, stage.site, host, { play, node })).account) ??
            [],
        ),
      );
    });
}

/** Logs in to each account and does nothing there. Throws a `Refusal` that names those that fail. */
export async function tryLogins(run: Run, accounts: Account[]): Promise<void> {
  const failures = new Map<string, { hint?: string; hosts: Set<string> }>();
  await new Slots(run.setup.forks).each(accounts, async (account) => {
    await account.identity().catch((error: unknown) => {
      const { message, advice } = troubleOf(run, error);
      const failure = failures.get(message) ?? { hint: advice, hosts: new Set<string>() };
      failures.set(message, failure);
      failure.hosts.add(account.host.target.name);
    });
  });
  await run.fleet.close();
  const problems = [...failures].map(
    ([message, { hint, hosts }]): Problem => ({ message: `${foldHosts([...hosts])}: ${message}`, hint }),
  );
  if (problems.length > 0) throw new Refusal(problems, Exit.failed);
}
