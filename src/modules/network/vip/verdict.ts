import type { Share, Survey } from "./survey.ts";

/** A host that is configured for the address. */
export interface Member extends Share, Omit<Survey, "addresses"> {
  name: string;
}

/** How one address stands, and the next step towards one holder with a live HAProxy. */
export interface Verdict {
  address: string;
  members: Member[];
  holders: Member[];
  unseen: string[];
  /** What is wrong, as a sentence with no full stop. */
  fault?: string;
  /** Why no step mends it. */
  obstacle?: string;
  /** What is odd, and no fault. */
  remark?: string;
  startHaproxy: Member[];
  startKeepalived: Member[];
  /** The holder that stays, and those that give the address up. */
  keeper?: Member;
  extra: Member[];
}

export const namesOf = (members: Member[]) => members.map(({ name }) => name).join(", ");
export const serves = ({ haproxy }: Member) => haproxy === "live" || haproxy === "none";
export const runs = ({ keepalived }: Member) => keepalived === "running" || keepalived === "frozen";

const HAPROXY: Record<Share["haproxy"], string> = {
  live: "runs",
  none: "is not set up",
  stopped: "is not running (see journalctl -u haproxy)",
  masked: "is masked",
  missing: "is not running, and has no systemd unit",
  frozen: "is frozen by a signal (systemctl kill -s CONT haproxy wakes it)",
  deaf: "runs, but does not listen on the address",
};

const KEEPALIVED: Record<Survey["keepalived"], string> = {
  running: "keepalived runs, but does not take it (see journalctl -u keepalived)",
  frozen: "keepalived is frozen by a signal",
  stopped: "keepalived is stopped",
  disabled: "keepalived is disabled, so it is not started",
  masked: "keepalived is masked",
  missing: "keepalived has no systemd unit",
};

/** Says each thing once, with the members that it is true of. */
function byCause(members: Member[], causeOf: (member: Member) => string): string {
  return [...new Set(members.map(causeOf))]
    .map((cause) => `on ${namesOf(members.filter((one) => causeOf(one) === cause))}, ${cause}`)
    .join("; ");
}

const whyNotHolding = (one: Member) =>
  serves(one) || !(runs(one) || one.keepalived === "stopped")
    ? KEEPALIVED[one.keepalived]
    : `HAProxy ${HAPROXY[one.haproxy]}`;

function bestOf(holders: Member[], members: Member[], keep: string[]): Member | undefined {
  const merits = (one: Member) => [
    Number(keep.includes(one.name)),
    Number(one.keepalived === "running"),
    Number(serves(one)),
    members.filter(({ router_id }) => router_id === one.router_id).length,
    one.priority,
  ];
  const order = (a: Member, b: Member) =>
    merits(b)
      .map((merit, index) => merit - (merits(a)[index] ?? 0))
      .find(Boolean) ?? 0;
  return holders.toSorted(order)[0];
}

function whySplit(holders: Member[]): string {
  const idle = holders.filter(({ keepalived }) => keepalived !== "running");
  if (idle.length > 0)
    return byCause(idle, (one) =>
      runs(one) ? KEEPALIVED.frozen : "keepalived has ended and left it behind",
    );
  const ids = new Set(holders.map(({ router_id }) => router_id));
  if (ids.size > 1) return `their virtual_router_id differs (${[...ids].join(", ")})`;
  return "they do not hear each other's VRRP, as when a firewall drops IP protocol 112, or their passwords or peers differ";
}

/** `macs` are the hardware addresses of every host that was seen. */
export function judge(members: Member[], unseen: string[], macs: string[], keep: string[]): Verdict {
  const address = members[0]?.address ?? "";
  const holders = members.filter(({ held }) => held);
  const calm: Verdict = {
    address,
    members,
    holders,
    unseen,
    startHaproxy: [],
    startKeepalived: [],
    extra: [],
  };
  const stranger = members.find(({ neighbour }) => neighbour && !macs.includes(neighbour))?.neighbour;
  const other =
    unseen.length > 0 ? `${unseen.join(" or ")}, which this run cannot see,` : "a host outside the inventory";
  const answers = members.map(({ answer }) => answer);

  if (holders.length === 0 && answers.includes("open"))
    return { ...calm, remark: `${address} answers, so ${other} holds it. Its HAProxy was not looked at.` };
  if (stranger || (holders.length === 0 && answers.includes("refused"))) {
    const fault =
      holders.length > 0
        ? `${namesOf(holders)} holds ${address}, and so does ${stranger}`
        : `${address} has a holder that takes no connection`;
    return {
      ...calm,
      fault,
      obstacle: `That may be ${other.replace(/,$/, "")}. Bring it into the run, or switch it off`,
    };
  }

  const isManaged = holders.some(runs);
  const candidates = members.filter(
    (one) => one.held || (!isManaged && (runs(one) || one.keepalived === "stopped")),
  );
  const startHaproxy = candidates.filter(({ haproxy }) => haproxy === "stopped");
  // A keepalived that starts takes the address off its own host, so a holder's must wait for another holder.
  const startKeepalived = candidates.filter(
    (one) => !one.held && one.keepalived === "stopped" && serves(one),
  );
  const steps = { ...calm, startHaproxy, startKeepalived };
  const hasStep = startHaproxy.length + startKeepalived.length > 0;
  const keeper = bestOf(holders, members, keep);

  if (!keeper) {
    const fault = `No host holds ${address}: ${byCause(members, whyNotHolding)}`;
    return { ...steps, fault, obstacle: hasStep ? undefined : "No start of a service would change that" };
  }
  const dead = serves(keeper) ? undefined : `its HAProxy ${HAPROXY[keeper.haproxy]}`;
  if (holders.length === 1) {
    const obstacle = keeper.haproxy === "stopped" ? undefined : "The last holder is never dropped";
    if (dead) return { ...steps, fault: `${keeper.name} holds ${address}, but ${dead}`, obstacle };
    if (isManaged) return calm;
    const left = `${keeper.name} holds ${address} with no keepalived, so no other host would take it over`;
    return hasStep ? { ...steps, fault: left } : { ...calm, remark: `${left}.` };
  }

  const split = { ...steps, fault: `${namesOf(holders)} each hold ${address}: ${whySplit(holders)}` };
  const wanted = members.find(({ name }) => keep.includes(name));
  if (wanted && !(wanted === keeper && runs(wanted)))
    return { ...split, obstacle: `${wanted.name} cannot be kept, as its keepalived does not hold it` };
  if (dead)
    return keeper.haproxy === "stopped"
      ? split
      : { ...split, obstacle: `${keeper.name} would keep it, but ${dead}` };
  if (startKeepalived.length > 0) return split;
  const extra = holders.filter((one) => one !== keeper);
  const unmanaged = extra.filter((one) => runs(one) && !one.has_unit);
  if (unmanaged.length > 0)
    return {
      ...split,
      obstacle: `keepalived is no systemd unit on ${namesOf(unmanaged)}, so it cannot be stopped`,
    };
  return { ...split, keeper, extra };
}

/** To stop keepalived gives up all of a host's addresses, so each must have a keeper elsewhere. */
export function sparingOtherAddresses(verdicts: Verdict[]): Verdict[] {
  return verdicts.map((verdict) => {
    for (const { name } of verdict.extra.filter(runs)) {
      const isIn = (members: Member[]) => members.some((one) => one.name === name);
      const needed = verdicts.find(({ holders, extra }) => isIn(holders) && !isIn(extra));
      const obstacle = needed && `To stop keepalived on ${name} would also drop ${needed.address}`;
      if (obstacle) return { ...verdict, obstacle, keeper: undefined, extra: [] };
    }
    return verdict;
  });
}
