import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { type Place, Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { LIMITS } from "../base/limits.ts";
import { escapeTags } from "../base/text/template-tags.ts";
import { Encrypted } from "../base/values/encrypted.ts";
import { type Dict, Float, type Key, type Value } from "../base/values/value.ts";
import { isEncrypted } from "../base/vault/format.ts";
import { JsonError, readJson } from "./json.ts";
import { Places } from "./places.ts";
import { plainScalar } from "./scalars.ts";
import { readSimpleYaml } from "./simple.ts";
import { parseNodes, pasteError, tooDeep, unquotedTemplate } from "./syntax.ts";

export interface YamlDocument {
  value: Value;
  /** The place of a list or dict, or of one entry: its value, unless `part` says otherwise. */
  placeOf(container: Dict | Value[], key?: Key, part?: "key" | "value"): Place;
}

/** How many values aliases may add to a document, beyond one for each of its characters. */
const ALIASED_VALUES = 1_000_000;
const STANDARD = "tag:yaml.org,2002:";
const VAULT_TAGS = ["!vault", "!vault-encrypted"];
const KNOWN_TAGS = new Set([
  "!unsafe",
  ...VAULT_TAGS,
  ...["str", "int", "float", "bool", "null", "map", "seq"].map((name) => STANDARD + name),
]);

interface Anchored {
  value: Value;
  size: number;
  height: number;
}

/** Turns nodes into values. An alias shares the value of its anchor, but counts as a copy. */
class Builder {
  private readonly anchors = new Map<string, Anchored>();
  private size = 0;
  private deepest = 0;
  private unsafe = false;

  constructor(private readonly places: Places) {}

  build(node: ParsedNode | null, depth: number): Value {
    if (node === null) return null;
    if (isAlias(node)) return this.alias(node, depth);
    if (node.tag && !KNOWN_TAGS.has(node.tag)) this.refuseTag(node, node.tag);
    const { size, deepest, unsafe } = this;
    this.size++;
    this.deepest = isScalar(node) ? depth : depth + 1;
    if (this.deepest > LIMITS.depth) throw tooDeep(this.places, node.range[0]);
    this.unsafe ||= node.tag === "!unsafe";
    const value = VAULT_TAGS.includes(node.tag ?? "")
      ? this.encrypted(node)
      : isScalar(node)
        ? this.scalar(node)
        : this.collection(node, depth + 1);
    if (node.anchor)
      this.anchors.set(node.anchor, { value, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    this.unsafe = unsafe;
    return value;
  }

  private refuse(node: ParsedNode, message: string, hint?: string): never {
    throw new Refusal({ message, place: this.places.at(node.range[0], node.range[1]), hint });
  }

  private refuseTag(node: ParsedNode, tag: string): never {
    const spelt = tag.replace(STANDARD, "!!");
    const found = this.places.text.lastIndexOf(spelt, node.range[0]);
    const start = found < 0 ? node.range[0] : found;
    throw new Refusal({
      message: `the YAML tag ${spelt} is not supported`,
      place: this.places.at(start, start + spelt.length),
      hint: "if this is text that starts with !, put it in quotes",
    });
  }

  private alias(node: Alias.Parsed, depth: number): Value {
    const anchored = this.anchors.get(node.source);
    if (!anchored) {
      const hint =
        didYouMean(node.source, this.anchors.keys()) ??
        "if this is text that starts with *, put it in quotes";
      this.refuse(node, `no anchor &${node.source} ends before this alias`, hint);
    }
    this.size += anchored.size;
    if (this.size > ALIASED_VALUES + this.places.text.length) {
      this.refuse(node, `aliases expand past the limit of ${ALIASED_VALUES.toLocaleString("en")} values`);
    }
    this.deepest = Math.max(this.deepest, depth + anchored.height);
    if (this.deepest > LIMITS.depth) throw tooDeep(this.places, node.range[0]);
    return anchored.value;
  }

  private encrypted(node: ParsedNode): Encrypted {
    const { file, line } = this.places.at(node.range[0], node.range[1]);
    const text = isScalar(node) ? String(node.source) : "";
    // What stands there instead may be the secret itself, so it is not quoted.
    if (isEncrypted(text)) return new Encrypted("text", () => text, { file, line });
    const hint = "write what ansible-vault encrypt_string prints";
    throw new Refusal({
      message: "a !vault value must start with $ANSIBLE_VAULT",
      place: { file, line },
      hint,
    });
  }

  private scalar(node: Scalar.Parsed): Value {
    const text = node.source;
    const pasted =
      node.type === "PLAIN" &&
      text.includes("\u00a0") &&
      pasteError(this.places, node.range[0], node.range[1]);
    if (pasted) throw pasted;
    const kind = node.tag?.startsWith(STANDARD) ? node.tag.slice(STANDARD.length) : undefined;
    if (kind === undefined || kind === "str") {
      const value = node.type === "PLAIN" && !kind ? plainScalar(text) : text;
      return this.unsafe && typeof value === "string" ? escapeTags(value) : value;
    }
    const value = plainScalar(text);
    const whole = typeof value === "number" || typeof value === "bigint";
    if (kind === "float" && whole) return new Float(Number(value));
    const fits = {
      int: whole,
      float: value instanceof Float,
      bool: typeof value === "boolean",
      null: value === null,
    }[kind];
    return fits ? value : this.refuse(node, `this is not a valid !!${kind}`);
  }

  private collection(node: YAMLMap.Parsed | YAMLSeq.Parsed, depth: number): Value {
    return isMap(node) ? this.dict(node, depth) : this.list(node, depth);
  }

  private list(node: YAMLSeq.Parsed, depth: number): Value[] {
    const list: Value[] = [];
    const spans = this.places.open(list, node.range[0]);
    for (const item of node.items) {
      spans.set(list.length, [item.range[0], item.range[1], item.range[0], item.range[1]]);
      list.push(this.build(item, depth));
    }
    return list;
  }

  private dict(node: YAMLMap.Parsed, depth: number): Dict {
    const dict: Dict = new Map();
    const spans = this.places.open(dict, node.range[0]);
    const isMerge = (key: ParsedNode) => isScalar(key) && key.type === "PLAIN" && key.source === "<<";
    const merged: Dict[] = [];
    for (const { key: keyNode, value: valueNode } of node.items) {
      if (isMerge(keyNode)) {
        const sources = [this.build(valueNode, depth)].flat().reverse();
        if (!sources.every((source) => source instanceof Map))
          this.refuse(keyNode, "<< merges only mappings");
        merged.push(...sources);
        continue;
      }
      const key = this.key(keyNode, node, depth);
      const [start, end] = keyNode.range;
      const earlier = spans.get(key);
      if (earlier) throw this.places.duplicate(key, earlier, start, end);
      spans.set(key, [start, end, valueNode?.range[0] ?? end, valueNode?.range[1] ?? end]);
      dict.set(key, this.build(valueNode, depth));
    }
    if (merged.length > 0) this.merge(dict, merged);
    return dict;
  }

  /** Merged keys come first and lose to the dict's own; each keeps the place where it was written. */
  private merge(dict: Dict, sources: Dict[]): void {
    const { layouts } = this.places;
    const entries = [...sources, dict].flatMap((source) =>
      [...source].map(([key, value]) => ({ key, value, span: layouts.get(source)?.entries.get(key) })),
    );
    dict.clear();
    for (const { key, value, span } of entries) {
      dict.set(key, value);
      if (span) layouts.get(dict)?.entries.set(key, span);
    }
  }

  private key(node: ParsedNode, parent: YAMLMap.Parsed, depth: number): Key {
    if (parent.flow && isMap(node)) throw unquotedTemplate(this.places, parent.range[0]);
    if (isMap(node) && this.places.text.startsWith("{{", node.range[0]))
      throw unquotedTemplate(this.places, node.range[0]);
    const key = this.build(node, depth);
    if (isScalar(node) && (key instanceof Float || typeof key === "bigint")) return node.source;
    if (key === null || (typeof key !== "object" && typeof key !== "bigint")) return key;
    return this.refuse(node, "a key must be text, an integer or a boolean", "put it in quotes");
  }
}

/** Like Ansible, tries JSON first. That is also many times quicker for a generated inventory. */
function read(places: Places): Value {
  try {
    if (/^\s*[[{]/.test(places.text)) return readJson(places.text, places);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
  }
  return readSimpleYaml(places) ?? new Builder(places).build(parseNodes(places), 0);
}

/** Reads one YAML 1.1 or JSON document, or throws a `Refusal`. */
export function parseYaml(text: string, file: string): YamlDocument {
  const places = new Places(text, file);
  return { value: read(places), placeOf: (container, key, part) => places.of(container, key, part) };
}
