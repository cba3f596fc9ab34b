import { Unreadable, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";

/**
 * An object that exists only inside a template, such as a macro or a date. It is unreadable, so whatever
 * has not been taught to take one refuses it.
 */
export abstract class Instance extends Unreadable {
  constructor(
    /** For messages, as in "a macro". */
    readonly kind: string,
    /** Python's name for its class. */
    readonly type: string,
  ) {
    super("cut", `${kind} cannot be used here`);
  }

  attribute(_name: string): Value | undefined {
    return undefined;
  }

  text(): string {
    return fail(`${this.kind} cannot be printed`);
  }

  isTrue(): boolean {
    return true;
  }

  call?(args: Value[], named: ReadonlyMap<string, Value>): Value;

  /** These give undefined for an operand that does not fit. */
  operate?(operator: string, other: Value): Value | undefined;
  order?(other: Value): number | undefined;
}

export class Callable extends Instance {
  constructor(override readonly call: NonNullable<Instance["call"]>) {
    super("a macro", "Macro");
  }
}

/** What `namespace()` makes, and what `import` makes of a template. */
export class Namespace extends Instance {
  constructor(readonly attributes: Map<string, Value>) {
    super("a namespace", "Namespace");
  }

  override attribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }
}

export class Cycler extends Instance {
  position = 0;

  constructor(private readonly items: Value[]) {
    super("a cycler", "Cycler");
  }

  get current(): Value {
    return this.items[this.position % this.items.length] ?? null;
  }

  override attribute(name: string): Value | undefined {
    return name === "current" ? this.current : undefined;
  }
}
