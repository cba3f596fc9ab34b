import { stoppedAtPrompt } from "../../base/errors/problem.ts";
import { type Change, isReversible, kindOf, traitsOf } from "../../changes/change.ts";
import type { Confirmation, Operator } from "../../journal/operator.ts";
import type { Credentials } from "../../transport/transport.ts";
import { type Block, item } from "../layout/blocks.ts";
import { draw } from "../layout/draw.ts";
import { type FoldOptions, foldBlocks } from "../layout/fold.ts";
import { hostRange } from "../layout/host-range.ts";
import { styleFor } from "../layout/style.ts";
import { changeInFull, undoItem } from "../run/changes.ts";
import { hostsAndDelegates } from "../run/task.ts";
import type { Ask, Keyboard } from "./keyboard.ts";

// A label marks its key with brackets. The key or the whole word, then Enter, gives the answer.
const STOP = { stop: "[q] stop" };
const CONFIRM = { yes: "[y]es", skip: "[s]kip", all: "yes to [a]ll" };
const CONFIRM_ABRIDGED = { yes: CONFIRM.yes, skip: CONFIRM.skip, details: "[d]etails", all: CONFIRM.all };
const AFTER_FAILURE = { retry: "[r]etry", rollback: "roll [b]ack", keep: "[k]eep and stop" };
const SETTLE = { done: "[d]one", "not-done": "[n]ot done" };

const ABRIDGED: FoldOptions = { abridge: "d shows all" };

/** In free text a `q` may be meant as it is. */
const withWayOut = (message: string, key = "Ctrl-C") => `${message} (${key} stops)`;

/** Every question can also be answered with `q`. */
async function choose<Answer extends string>(
  ask: Ask,
  blocks: Block[],
  question: string,
  choices: Record<Answer, string>,
): Promise<Answer | "stop"> {
  const all = (Object.entries({ ...choices, ...STOP }) as [Answer | "stop", string][]).map(
    ([answer, label]) => ({
      answer,
      label,
      spellings: [label[label.indexOf("[") + 1], answer, label.replace(/[[\]]/g, "")],
    }),
  );
  const find = (typed = "") => all.find(({ spellings }) => spellings.includes(typed.trim().toLowerCase()));
  const keys = all.map(({ spellings }) => spellings[0]);
  const typed = await ask({
    blocks,
    message: `${question} ${all.map(({ label }) => label).join(", ")}:`,
    validate: (text) =>
      find(text) !== undefined || `Type ${keys.slice(0, -1).join(", ")} or ${keys.at(-1)}, then Enter.`,
  });
  return find(typed)?.answer ?? "stop";
}

const drawn = (blocks: Block[]) => draw(blocks, styleFor(process.stdout)).join("\n");

function reversibility(changes: Change[]): Block {
  if (changes.length === 0) return item("No change is planned.");
  if (changes.every((change) => isReversible(change) && !traitsOf(change).lossy))
    return item("This can be undone.", { mark: "ok" });
  return item(`${changes.some(isReversible) ? "Part of this" : "This"} CANNOT be undone.`, {
    mark: "warning",
  });
}

function confirmationBlocks({ title, undoing, hosts, again }: Confirmation, folding: FoldOptions): Block[] {
  const byHost = hosts.map(({ host, changes, failed }) => ({
    host,
    blocks: changes.flatMap((change) =>
      undoing ? undoItem(change, failed?.includes(change)) : changeInFull(change, ""),
    ),
  }));
  const where = hostsAndDelegates(
    hosts.map(({ host, delegate }) => ({ host, delegates: delegate ? [delegate] : undefined })),
    folding.abridge,
  );
  const body = [
    ...(again
      ? [item("The host has changed since you said yes. This is the new plan.", { mark: "warning" })]
      : []),
    ...foldBlocks(byHost, { ...folding, delegated: where.delegated }),
    ...(undoing ? [] : [reversibility(hosts.flatMap(({ changes }) => changes))]),
  ];
  return [item(title, { mark: "asking", note: `on ${where.hosts}`, body })];
}

function undoWarnings(failed: Change[]): Block[] {
  const lines = new Set(failed.map((change) => kindOf(change).showUndo(change).subject));
  return [...lines].map((line) =>
    item(`The command failed, and a rollback still runs its undo: ${line}`, { mark: "warning" }),
  );
}

export function terminalOperator(keyboard: Keyboard): Operator {
  return {
    confirm: (question) =>
      keyboard.withPrompt(async (ask) => {
        const [abridged, whole] = [confirmationBlocks(question, ABRIDGED), confirmationBlocks(question, {})];
        const answer =
          drawn(abridged) === drawn(whole)
            ? "details"
            : await choose(ask, abridged, "Go ahead?", CONFIRM_ABRIDGED);
        return answer === "details" ? choose(ask, whole, "Go ahead?", CONFIRM) : answer;
      }),
    afterFailure: ({ task, hosts, failed = [] }) =>
      keyboard.withPrompt((ask) =>
        choose(
          ask,
          [
            item(`"${task}" failed on ${hostRange(hosts, ABRIDGED.abridge)}.`, {
              mark: "asking",
              body: undoWarnings(failed),
            }),
          ],
          "What now?",
          AFTER_FAILURE,
        ),
      ),
    settle({ task, host, change, undoing }) {
      const what = undoing ? `The undo of "${task}"` : `"${task}"`;
      const text = `${what} started on ${host}, and nothing shows that it ended. Look at the host before you answer.`;
      const blocks = [
        item(text, { mark: "asking", body: undoing ? [undoItem(change)] : changeInFull(change) }),
      ];
      return keyboard.withPrompt((ask) => choose(ask, blocks, "Was it done?", SETTLE));
    },
    async line(prompt, echo, use) {
      const lines = prompt.trimEnd().split("\n");
      const blocks = lines.slice(0, -1).map((line) => item(line));
      const takesQ = use === "go-ahead";
      const message = withWayOut(lines.at(-1) ?? "", takesQ ? "q" : undefined);
      const typed = await keyboard.withPrompt((ask) => ask({ blocks, message, hidden: !echo }));
      return takesQ && /^(q|quit|stop)$/i.test(typed?.trim() ?? "") ? undefined : typed;
    },
  };
}

/** A prompt swallows Ctrl-C, but here it must end the whole command and not one connection. */
function interrupted(): never {
  process.emit("SIGINT", "SIGINT");
  throw stoppedAtPrompt();
}

export function terminalCredentials(keyboard: Keyboard): Credentials {
  return {
    async secret(message) {
      const secret = await keyboard.withPrompt((ask) => ask({ message: withWayOut(message), hidden: true }));
      return secret ?? interrupted();
    },
    async trust(lines) {
      const blocks = lines.map((line) => item(line));
      const answer = await keyboard.withPrompt((ask) =>
        choose(ask, blocks, "Trust these host keys?", { yes: "[y]es", no: "[n]o" }),
      );
      return answer === "stop" ? interrupted() : answer === "yes";
    },
  };
}
