import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  type YAMLError,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { TaskFailure } from "../../base/errors/task-failure.ts";

/** kubectl reads only the first document, and lets a later key replace an earlier one. */
const TOLERATED: ErrorCode[] = ["MULTIPLE_DOCS", "DUPLICATE_KEY"];
/** Far above any real kubeconfig. It ends anchors that contain themselves. */
const MAX_DEPTH = 100;
const MAX_RESPACED_LINES = 200;

function decode(content: Buffer): string {
  const mark = content.subarray(0, 2).toString("hex");
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(content).replace(/\r\n?/g, "\n");
}

/** kubectl needs no space before a comment, and no indent inside quotes or brackets. This adds what YAML asks for. */
function respace(text: string, { code, message, pos: [at] }: YAMLError): string | undefined {
  const insert = (index: number, spaces: number) =>
    text.slice(0, index) + " ".repeat(spaces) + text.slice(index);
  if (code === "MISSING_CHAR" && text[at] === "#") return insert(at, 1);
  if (!/^(Missing closing .quote|Flow \w+ in block collection)/.test(message)) return undefined;
  const next = text.slice(at).search(/\S/);
  return next < 0 ? undefined : insert(at + next, 40);
}

function parseLeniently(written: string, path: string): Document {
  let text: string | undefined = written;
  let line: number | undefined;
  for (let round = 0; text !== undefined && round <= MAX_RESPACED_LINES; round++) {
    const document: Document = parseDocument(text, { schema: "failsafe", resolveKnownTags: false });
    const error = document.errors.find(({ code }) => !TOLERATED.includes(code));
    if (!error) return document;
    line ??= error.linePos?.[0].line;
    text = respace(text, error);
  }
  throw new TaskFailure(`${path}:${line}: this is not valid YAML`);
}

/** A copy with no aliases, merge keys or repeated keys, so that an edit changes one place alone. */
function expand(document: Document, path: string, node: unknown, depth = 0): Node {
  if (depth > MAX_DEPTH) throw new TaskFailure(`${path} has an anchor that contains itself`);
  const inner = (child: unknown) => expand(document, path, child, depth + 1);
  if (isAlias(node)) {
    const target = node.resolve(document);
    if (!target) throw new TaskFailure(`${path} has an alias with no anchor`);
    return inner(target);
  }
  if (isSeq(node)) return Object.assign(new YAMLSeq(), { items: node.items.map(inner) });
  if (isMap(node)) {
    const pairs = node.items.flatMap((pair): Pair[] => {
      const [key, value] = [inner(pair.key), inner(pair.value)];
      if (!isScalar(key) || key.value !== "<<" || key.type !== "PLAIN") return [new Pair(key, value)];
      // kubectl lets a merge replace the keys above it. Of a list of merges, the first wins.
      return (isSeq(value) ? value.items.toReversed() : [value]).filter(isMap).flatMap(({ items }) => items);
    });
    const lastOfEach = new Map(pairs.map((pair) => [String(pair.key), pair]));
    return Object.assign(new YAMLMap(), { items: [...lastOfEach.values()] });
  }
  // Whether `yes` or `010` is text depends on its quotes, so each value keeps the way it was written.
  if (isScalar(node) && (node.value !== "" || node.type !== "PLAIN" || node.tag)) {
    return Object.assign(new Scalar(node.source), { type: node.type, tag: node.tag });
  }
  return Object.assign(new Scalar("null"), { type: Scalar.PLAIN });
}

/** The text under a key, or "" if it is missing or null. */
export function textAt(map: unknown, key: string): string {
  const node = isMap(map) ? map.get(key, true) : undefined;
  if (!isScalar(node)) return "";
  const text = String(node.value);
  if (node.tag === "tag:yaml.org,2002:binary") return Buffer.from(text, "base64").toString();
  return node.type === "PLAIN" && !node.tag && /^(~|null|Null|NULL)$/.test(text) ? "" : text;
}

/** The settings of each of a kubeconfig's clusters, contexts or users. */
export function entries(root: YAMLMap, kind: "cluster" | "context" | "user") {
  const list = root.get(`${kind}s`);
  return (isSeq(list) ? list.items.filter(isMap) : []).flatMap((entry) => {
    const settings = entry.get(kind);
    return isMap(settings) ? { name: textAt(entry, "name"), settings } : [];
  });
}

/** A kubeconfig as kubectl reads it, with its current context's cluster and user, if any. No error quotes the content. */
export function parseAnyKubeconfig(content: Buffer, path: string) {
  const document = parseLeniently(decode(content), path);
  const expanded = expand(document, path, document.contents);
  const root = isMap(expanded) ? expanded : new YAMLMap();
  const named = (kind: Parameters<typeof entries>[1], name: string) =>
    entries(root, kind).find((entry) => entry.name === name)?.settings;
  const context = named("context", textAt(root, "current-context"));
  const cluster = context && named("cluster", textAt(context, "cluster"));
  return { root, cluster, user: named("user", textAt(context, "user")) };
}

/** The same, for one that must name a cluster. */
export function parseKubeconfig(content: Buffer, path: string) {
  const { root, cluster, user } = parseAnyKubeconfig(content, path);
  if (!cluster) throw new TaskFailure(`${path} has no current context that names one of its clusters`);
  return { root, cluster, user };
}

/** The server URL of the current context, always with a scheme. */
export function currentServer(content: Buffer, path: string): string {
  const { cluster, user } = parseKubeconfig(content, path);
  const server = textAt(cluster, "server");
  if (!server) throw new TaskFailure(`the current cluster of ${path} has no server`);
  if (server.includes("://")) return server;
  // kubectl takes a bare HOST:PORT for HTTPS only if the file has some setting for TLS.
  const hasFile = (map: unknown, key: string) => textAt(map, key) || textAt(map, `${key}-data`);
  const insecure = /^(y|yes|true|on)$/i.test(textAt(cluster, "insecure-skip-tls-verify"));
  const tls = insecure || hasFile(cluster, "certificate-authority") || hasFile(user, "client-certificate");
  return `${tls ? "https" : "http"}://${server}`;
}
