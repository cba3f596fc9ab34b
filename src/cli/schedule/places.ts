import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors/problem.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Destination } from "../../engine/connection-pool.ts";
import { type Access, Operation } from "../../engine/operation.ts";
import type { Unasked } from "../../journal/expiry.ts";
import { type ReadShell, shellHere } from "../../schedule/gather.ts";
import { type Machine, readMachine } from "../../schedule/machine.ts";

/** For a machine that has let us in, and so is not merely out of reach. */
const READ_SECONDS = 8;

/** A machine that may have schedules, as one user. */
export interface Place {
  name: string;
  machine: Machine;
  /** It is this machine, as this user. */
  here: boolean;
  /** Its name in the inventory, if it is a keeper. */
  keeper?: string;
}

export interface Keepers {
  logins: Destination[];
  access: Access;
  /** How long each has to let us in. */
  loginSeconds: number;
}

export interface Answers<Answer> {
  /** This machine's comes first. */
  answers: { place: Place; answer: Answer }[];
  asked: string[];
  unasked: Unasked[];
}

async function within<T>(seconds: number, work: Promise<T>, stop?: AbortSignal): Promise<T> {
  const done = new AbortController();
  const signal = stop ? AbortSignal.any([stop, done.signal]) : done.signal;
  const late = sleep(seconds * 1000, undefined, { signal }).then(
    () => Promise.reject(new Error(`no answer after ${formatDuration(seconds)}`)),
    () => Promise.reject(new Error("interrupted")),
  );
  return Promise.race([work, late]).finally(() => done.abort());
}

async function logIn({ connections }: Operation, login: Destination): Promise<ReadShell> {
  const user = connections.user({ ...login, seconds: READ_SECONDS });
  await user.identity();
  return async (script) => (await user.run(script)).stdout.toString();
}

/**
 * Puts a question to this machine and to every keeper at once. A machine with several names, or this one
 * if it is a keeper too, answers once.
 */
export async function askPlaces<Answer>(
  { logins, access, loginSeconds }: Keepers,
  question: (place: Place) => Promise<Answer>,
  stop?: AbortSignal,
): Promise<Answers<Answer>> {
  const operation = new Operation({ ...access, reconnectSeconds: 0 });
  const result: Answers<Answer> = { answers: [], asked: [], unasked: [] };
  const inTime = <T>(work: Promise<T>) => within(READ_SECONDS, work, stop);
  const giveUp = (machine: string) => (error: unknown) =>
    void result.unasked.push({ machine, reason: messageOf(error) });

  async function reach(login: Destination): Promise<Place> {
    const keeper = login.route.name;
    const shell = await within(loginSeconds, logIn(operation, login), stop);
    return { name: keeper, keeper, here: false, machine: await inTime(readMachine(shell)) };
  }

  try {
    const names = logins.map(({ route }) => route.name);
    const reached = await Promise.all([
      inTime(readMachine(shellHere)).then(
        (machine): Place => ({ name: machine.hostname, machine, here: true }),
        giveUp("localhost"),
      ),
      ...logins.map((login) => reach(login).catch(giveUp(login.route.name))),
    ]);
    const places = new Map<string, Place>();
    for (const place of reached.filter((one) => one !== undefined)) {
      const key = `${place.machine.id} ${place.machine.user}`;
      const first = places.get(key) ?? place;
      places.set(key, first.keeper ? first : { ...first, name: place.name, keeper: place.keeper });
    }
    const answers = [...places.values()].map((place) =>
      inTime(question(place)).then((answer) => ({ place, answer }), giveUp(place.name)),
    );
    result.answers = (await Promise.all(answers)).filter((one) => one !== undefined);
    result.unasked.sort((a, b) => names.indexOf(a.machine) - names.indexOf(b.machine));
    result.asked = names.filter((name) => !result.unasked.some(({ machine }) => machine === name));
    return result;
  } finally {
    await operation.connections.close();
  }
}
