import { unicodeEscape } from "../../../base/text/printable.ts";
import { type Dict, toValue, type Value } from "../../../base/values/value.ts";
import { fail } from "../../error.ts";
import { operate } from "../../python/arithmetic.ts";
import { contains } from "../../python/compare.ts";
import { asDict, asString, isTrue, members } from "../../python/kinds.ts";
import { formatAll, split, toText } from "../../python/text.ts";
import { type Builtins, builtin } from "../builtin.ts";
import { dumpJson } from "../json.ts";

const ENTITIES = new Map(
  Object.entries({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" }),
);
const escapeHtml = (value: Value) => toText(value).replace(/[&<>"']/g, (mark) => ENTITIES.get(mark) ?? mark);

function stripTags(value: Value): string {
  const bare = toText(value)
    .replace(/<!--.*?-->/gs, "")
    .replace(/<[^>]*>/g, "");
  return split(bare, null, -1)
    .join(" ")
    .replace(
      /&[#\w]+;?/g,
      (entity) =>
        [...ENTITIES].find(([, one]) => one === entity)?.[0] ?? fail(`the entity ${entity} is not supported`),
    );
}

function xmlAttributes(dict: Value, autospace: Value = true): string {
  const given = [...asDict(dict)].filter(([, value]) => value !== null);
  if (given.some(([key]) => /[\s/>=]/.test(asString(key))))
    fail("an attribute's name cannot hold a space, /, > or =");
  const text = formatAll(given, ([key, value]) => `${escapeHtml(key)}="${escapeHtml(value)}"`, " ");
  return text && isTrue(autospace) ? ` ${text}` : text;
}

const percentEncode = (value: Value, unsafe: RegExp) =>
  toText(value).replace(unsafe, (one) =>
    Buffer.from(one).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );

function urlEncode(value: Value): string {
  if (!Array.isArray(value) && !(value instanceof Map)) return percentEncode(value, /[^\w.~/-]+/g);
  const pair = (entry: Value) => {
    const parts = members(entry).map((part) => percentEncode(part, /[^\w.~ -]+/g).replaceAll(" ", "+"));
    return parts.length === 2 ? parts.join("=") : fail("a list must hold pairs of a name and a value");
  };
  return formatAll<Value>(value, pair, "&");
}

function urlDecode(text: Value): string {
  return asString(text)
    .replaceAll("+", " ")
    .replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

/** As Python's `urlsplit`, which takes any text. The port is as written. */
function splitUrl(value: Value) {
  const url = asString(value).replace(/^[\0- ]+|[\t\r\n]/g, "");
  const [, scheme = "", netloc = "", path = "", query = "", fragment = ""] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(url) ?? [];
  const [, username = null, password = null, bracketed, plain, port] =
    /^(?:([^:]*)(?::(.*))?@)?(?:\[([^\]]*)\]|([^:@]*))(?::([^@]*))?$/.exec(netloc) ?? [];
  const hostname = (bracketed ?? plain)?.replace(/^[^%]*/, (name) => name.toLowerCase()) || null;
  return { fragment, hostname, netloc, password, path, port, query, scheme: scheme.toLowerCase(), username };
}

function urlParts(value: Value, wanted: Value = ""): Value {
  const url = splitUrl(value);
  const { port } = url;
  if (port && !(/^\d+$/.test(port) && Number(port) < 65_536)) fail("the URL's port is no number up to 65535");
  const parts = toValue({ ...url, port: port ? Number(port) : null }) as Dict;
  const part = isTrue(wanted) ? parts.get(asString(wanted)) : parts;
  return part === undefined
    ? fail(`a URL has no part ${wanted}`, `it has ${[...parts.keys()].join(", ")}`)
    : part;
}

const hasScheme = (value: Value, schemes: Value = null) =>
  typeof value === "string" && (!isTrue(schemes) || contains(schemes, splitUrl(value).scheme));

export const webFilters: Builtins = {
  escape: builtin("", escapeHtml),
  e: builtin("", escapeHtml),
  forceescape: builtin("", escapeHtml),
  striptags: builtin("", stripTags),
  xmlattr: builtin("autospace?", xmlAttributes),
  tojson: builtin("indent?", (value, indent = null) => {
    const margin = indent === null ? undefined : asString(operate("*", " ", indent));
    return dumpJson(value, { margin, sortKeys: true, ascii: true }).replace(/[<>&']/g, unicodeEscape);
  }),
  urlencode: builtin("", urlEncode),
  urldecode: builtin("", urlDecode),
  urlsplit: builtin("query?", urlParts),
};

export const webTests: Builtins = {
  uri: builtin("schemes?", hasScheme),
  urn: builtin("", (value) => hasScheme(value, ["urn"])),
  url: builtin(
    "schemes?",
    (value, schemes) =>
      hasScheme(value, schemes) && (splitUrl(value).netloc !== "" || splitUrl(value).scheme === "file"),
  ),
};
