import type { Dice } from "../dice.ts";
import { PathModel } from "./path-model.ts";
import { UnitModel } from "./unit-model.ts";

export type Task = Record<string, unknown>;

/** Gives tasks that will succeed after those written so far, or nothing if there are none to give. */
export type Writer<Of extends Draft = Draft> = (draft: Of) => Task | Task[] | undefined;

/** Every spelling of a secret keeps this, in one case or the other. */
export const SECRET_CORE = "q7secret";
export const SECRETS = { password: `${SECRET_CORE}'a"ü\\z`, token: `${SECRET_CORE}-tök` };

const SPELLINGS = [
  "{{ password }}",
  "{{ password | quote }}",
  "{{ password | upper }}",
  "{{ [password] }}",
  "{{ {'key': password} | to_json }}",
  "{{ token }}",
];

/** A playbook while it is written: what its tasks so far will have made of the host. */
export class Draft {
  readonly paths: PathModel;
  readonly units: UnitModel;
  readonly hasSecrets: boolean;
  /** The last task leaves nothing steady to compare, so its play must not be kept. */
  mustBeUndone = false;
  private count = 0;
  private readonly used = new Set<string>();

  constructor(readonly dice: Dice) {
    this.paths = new PathModel(dice);
    this.units = new UnitModel(dice);
    this.hasSecrets = dice.chance(0.2);
  }

  /** From 101 on, so that no two tasks write the same. */
  number(): number {
    return 100 + ++this.count;
  }

  /** True the first time that it is asked about this. */
  once(what: string): boolean {
    return !this.used.has(what) && Boolean(this.used.add(what));
  }

  value(): string {
    return this.hasSecrets && this.dice.chance(0.6) ? this.dice.pick(SPELLINGS) : `new-${this.number()}`;
  }

  /** A path at which there is nothing yet. */
  newPath(): string {
    const odd = ["", "", " with space", "'s", "-ü", "[*]"];
    const secret = ["-{{ token }}", "-{{ token | upper }}"];
    const end = this.dice.pick(this.hasSecrets && this.dice.chance(0.5) ? secret : odd);
    return `${this.paths.pick("folder")}/new-${this.number()}${end}`;
  }
}
