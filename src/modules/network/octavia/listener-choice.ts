import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type ArgsOf, text, textList } from "../../fields.ts";

export const choiceFields = {
  ports: textList("The listener is the one on any of these ports."),
  id: text("The listener's ID. If given, `ports` does not count.").default(""),
};

/** The one listener that is meant, if there is any. It never guesses between two. */
export function chooseListener<Listener extends { id: string; port: number }>(
  listeners: Listener[],
  { id, ports }: ArgsOf<typeof choiceFields>,
): Listener | undefined {
  const list = (some: Listener[]) => some.map((one) => `${one.id} (port ${one.port})`).join(", ") || "none";
  const fitting = listeners.filter((one) => (id ? one.id === id : ports.map(Number).includes(one.port)));
  if (fitting.length > 1)
    throw new TaskFailure(`several listeners fit; name one by its ID: ${list(fitting)}`);
  if (id && fitting.length === 0)
    throw new TaskFailure(`there is no listener ${id}; there are: ${list(listeners)}`);
  return fitting[0];
}

/** The idle limit that counts. HAProxy takes 0, or none, for no limit. */
export function lowestLimit(limits: (number | null)[]): number | null {
  const real = limits.filter((limit): limit is number => Boolean(limit));
  return real.length > 0 ? Math.min(...real) : null;
}
