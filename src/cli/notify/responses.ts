import { Exit } from "../../base/errors/problem.ts";
import type { Summary } from "../../journal/events.ts";
import type { Candidate } from "../../playbook/diagnose/candidates.ts";
import type { Response } from "../../runs/diagnose/respond.ts";
import { type News, newsOfCheck, newsOfCheckAfter, newsOfProblems } from "../../views/news.ts";
import type { Notifier } from "./notifier.ts";

/** Posts what came of each playbook that `respond` knows. A run has told its own news. */
export async function tellOfResponses(
  notifier: Notifier,
  responses: Response[],
  candidates: Candidate[],
  nextFor: (one: Response) => Summary["next"],
): Promise<void> {
  // A check often cannot look because of the very outage that another has confirmed.
  const isExplained = responses.some(({ check }) => check.verdict === "confirmed");
  for (const candidate of candidates) {
    const { name: playbook } = candidate.playbook;
    const tell = (news?: News) => notifier.tell(playbook, news);
    // The check after a fix is a topic of its own, since the run's news, or its lack, comes before it each time.
    const tellAfter = (news?: News) => notifier.tell(`${playbook} after`, news);
    const response = responses.find((one) => one.candidate === candidate);
    if (!response || response.exitCode === Exit.done) {
      await tellAfter();
      if (!response?.summary) await tell();
      continue;
    }
    const { check, summary, after, problems, reason, exitCode } = response;
    const about = { reason, exitCode, next: nextFor(response) };
    if (after?.verdict === "ruled-out") await tellAfter();
    else if (after) await tellAfter(newsOfCheckAfter(after, { ...about, run: summary?.run }));
    if (problems) await tell(newsOfProblems({ command: "respond", playbook, reason, exitCode }, problems));
    else if (!summary && exitCode !== Exit.held && (check.verdict === "confirmed" || !isExplained))
      await tell(newsOfCheck(check, about));
  }
}
