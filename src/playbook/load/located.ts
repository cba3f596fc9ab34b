import type { Place } from "../../base/errors/problem.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import { type Dict, Float, type Key, type Value } from "../../base/values/value.ts";
import type { YamlDocument } from "../../yaml/yaml.ts";
import type { LoadSession } from "./session.ts";

function kindOf(value: Value): string {
  if (value === null) return "nothing";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Map) return "a mapping";
  if (value instanceof Encrypted) return "a !vault value";
  if (value instanceof Float) return String(value.value);
  if (typeof value !== "string") return String(value);
  return value.length > 40 || value.includes("\n") ? "text" : `"${value}"`;
}

/** A value in a YAML file, which knows where it stands and can say what is wrong with it. */
export class Located {
  constructor(
    readonly session: LoadSession,
    readonly document: YamlDocument,
    readonly value: Value,
    readonly file: string,
    private readonly parent?: { container: Dict | Value[]; key: Key; label: string },
  ) {}

  get key(): string {
    return String(this.parent?.key);
  }

  /** What to call it in a message. */
  get label(): string {
    return this.parent?.label ?? "the file";
  }

  get place(): Place {
    if (this.parent) return this.document.placeOf(this.parent.container, this.parent.key);
    const { value } = this;
    return value instanceof Map || Array.isArray(value) ? this.document.placeOf(value) : { file: this.file };
  }

  get keyPlace(): Place {
    return this.parent ? this.document.placeOf(this.parent.container, this.parent.key, "key") : this.place;
  }

  /** The entries of a mapping, or the items of a list. */
  children(): Located[] {
    const { value } = this;
    if (value instanceof Map)
      return [...value].map(([key, item]) => this.child(value, key, item, `"${key}"`));
    if (!Array.isArray(value)) return [];
    return value.map((item, index) => this.child(value, index, item, `an item of ${this.label}`));
  }

  get(key: string): Located | undefined {
    const { value } = this;
    if (!(value instanceof Map && value.has(key))) return undefined;
    return this.child(value, key, value.get(key) ?? null, `"${key}"`);
  }

  /** The items of a list, where one value may stand for a list of one. */
  oneOrMany(): Located[] {
    if (this.value === null) return [];
    return Array.isArray(this.value) ? this.children() : [this];
  }

  /** The items of what must be a list, or nothing. */
  items(what: string): Located[] {
    if (Array.isArray(this.value) || this.value === null) return this.children();
    this.mustBe(`a list of ${what}`, this.value instanceof Map ? 'start each one with "- "' : undefined);
    return [];
  }

  /** Another value in the same place, for what is parsed out of a text. */
  withValue(value: Value, label = this.label): Located {
    return new Located(
      this.session,
      this.document,
      value,
      this.file,
      this.parent && { ...this.parent, label },
    );
  }

  /** The same value, reporting its problems to another load session. */
  inSession(session: LoadSession): Located {
    return new Located(session, this.document, this.value, this.file, this.parent);
  }

  refuse(message: string, hint?: string): undefined {
    this.session.report({ message, hint, place: this.place });
  }

  refuseKey(message: string, hint?: string): undefined {
    this.session.report({ message, hint, place: this.keyPlace });
  }

  warn(message: string, hint?: string): void {
    this.session.report({ message, hint, place: this.keyPlace, warning: true });
  }

  mustBe(expected: string, hint?: string): undefined {
    const instead =
      this.value instanceof Encrypted ? "put it in a variable, and write {{ that }} here" : hint;
    return this.refuse(`${this.label} must be ${expected}, not ${kindOf(this.value)}`, instead);
  }

  private child(container: Dict | Value[], key: Key, value: Value, label: string): Located {
    return new Located(this.session, this.document, value, this.file, { container, key, label });
  }
}
