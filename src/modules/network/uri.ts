import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Command } from "../../base/shell.ts";
import type { Value } from "../../base/values/value.ts";
import type { Output } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { dumpJson, parseJson, toText } from "../../template/index.ts";
import { reasonNotToRun } from "../commands/invocation.ts";
import { type ArgsOf, anything, duration, field, flag, mapping, oneOf, text } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { withoutPassword } from "./address.ts";
import {
  accessFields,
  accessOptions,
  type CurlOption,
  curl,
  headerLines,
  readResponse,
  secondsOf,
} from "./curl.ts";

const statusCodes = field(
  "list",
  "The statuses that count as success.",
  "a list of HTTP status codes",
  (value) => {
    const codes = (Array.isArray(value) ? value.map(toText) : toText(value).split(",")).map(Number);
    return codes.every(Number.isInteger) ? codes : undefined;
  },
);

const fields = {
  url: text("An http or https address."),
  method: text("The HTTP method.").default("GET"),
  headers: mapping("Headers to send.").optional(),
  body: anything("What to send.").optional(),
  body_format: oneOf(["raw", "json", "form-urlencoded"], "How to encode the body.").default("raw"),
  status_code: statusCodes.default([200]),
  return_content: flag("Return the body as `content`.").default(false),
  timeout: duration("How long the request may take.").default(30),
  follow_redirects: oneOf(
    ["safe", "all", "none", "urllib2", "yes", "no", "True", "False"],
    "safe follows them only for GET and HEAD. urllib2 and yes are all, and no is none.",
  ).default("safe"),
  http_agent: text("The User-Agent header.").optional(),
  force: flag("Ask for an answer that no cache has kept.").default(false),
  creates: text("Make no request if this path exists.").optional(),
  removes: text("Make the request only if this path exists.").optional(),
  ...accessFields,
  use_netrc: flag("Take a login from the user's .netrc.").default(true),
  unix_socket: text("Connect to this socket instead.").optional(),
};

type Args = ArgsOf<typeof fields>;

const onlyReads = (method: Value) => /^(GET|HEAD|OPTIONS)$/i.test(toText(method));

const CONTENT_TYPES = {
  raw: "",
  json: "application/json",
  "form-urlencoded": "application/x-www-form-urlencoded",
};

function encodedBody({ body = null, body_format }: Args): string | undefined {
  if (body === null || typeof body === "string") return body ?? undefined;
  if (body_format === "json") return dumpJson(body, { ascii: false });
  if (body_format === "raw" || !(body instanceof Map)) {
    throw new TaskFailure("this body needs body_format: json or, for a mapping, form-urlencoded");
  }
  const pairs = [...body].flatMap(([name, values]) =>
    [values].flat().map((one): [string, string] => [String(name), toText(one)]),
  );
  return new URLSearchParams(pairs).toString();
}

function headerOptions({ headers, body_format }: Args): CurlOption[] {
  const lines = headerLines(headers);
  const typed = body_format === "raw" || lines.some((line) => /^content-type:/i.test(line));
  return [...lines, ...(typed ? [] : [`Content-Type: ${CONTENT_TYPES[body_format]}`])].map((line) => [
    "header",
    line,
  ]);
}

function request(args: Args): Command {
  const method = args.method.toUpperCase();
  const body = encodedBody(args) ?? (/^(POST|PUT|PATCH)$/.test(method) ? "" : undefined);
  const options: CurlOption[] = [
    ["url", args.url],
    method === "HEAD" ? ["head", true] : ["request", method],
    ...headerOptions(args),
    ["header", args.force && "Cache-Control: no-cache"],
    ["user-agent", args.http_agent],
    ["max-time", args.timeout],
    [
      "location",
      args.follow_redirects === "safe" ? onlyReads(method) : !/^(no|False)/.test(args.follow_redirects),
    ],
    ...accessOptions(args),
    ["netrc-optional", args.use_netrc],
    ["unix-socket", args.unix_socket],
  ];
  return curl(options, body);
}

function asJson(body: string): Value | undefined {
  try {
    return parseJson(body);
  } catch {
    return undefined;
  }
}

function whyRefused({ status_code }: Args, status: number): string | undefined {
  return status_code.includes(status)
    ? undefined
    : `Status code was ${status} and not [${status_code.join(", ")}]`;
}

function resultOf(args: Args, output: Output): Result {
  const { url, return_content } = args;
  const response = readResponse(output);
  const judged = (status: number, msg: string) => {
    const refused = whyRefused(args, status);
    return { status, msg: refused ? `${refused}: ${msg}` : msg, failed: refused !== undefined };
  };
  if (typeof response === "string") {
    const content = return_content ? "" : undefined;
    return {
      url: withoutPassword(url),
      redirected: false,
      elapsed: secondsOf(output),
      content,
      ...judged(-1, `Request failed: ${response}`),
    };
  }
  const { status, reason, headers, body, redirected, cookies } = response;
  const named = [...headers].map(([name, value]) => [name.replaceAll("-", "_"), value]);
  const location = headers.get("location");
  const size = headers.get("content-length") ?? "unknown";
  return {
    ...Object.fromEntries(named.filter(([name]) => name !== "changed" && name !== "skipped")),
    url: withoutPassword(response.url),
    redirected,
    elapsed: secondsOf(output),
    cookies,
    cookies_string: [...cookies].map((pair) => pair.join("=")).join("; "),
    location:
      location && URL.canParse(location, url) ? withoutPassword(new URL(location, url).href) : location,
    content: return_content ? body : undefined,
    json: /[/+](json|javascript)\b/i.test(headers.get("content-type") ?? "") ? asJson(body) : undefined,
    ...judged(status, status < 300 ? `OK (${size} bytes)` : `HTTP Error ${status}: ${reason}`),
  };
}

export const uri = defineModule({
  name: "uri",
  summary: "Makes an HTTP request from the host, with its curl.",
  notes:
    "Returns status (-1 if there was no answer), json, content, url, cookies, cookies_string, elapsed and each header, as in content_type. " +
    "GET, HEAD and OPTIONS only read. Any other method is confirmed and undone like a command.",
  example: "uri:\n  url: http://127.0.0.1:8080/health\n  return_content: true\nregister: health",
  fields,
  effect: (written) => (onlyReads(written.get("method") ?? "GET") ? "reads" : "runs"),
  async inspect(args, { host }) {
    const reason = await reasonNotToRun({ ...args, chdir: undefined }, host);
    return {
      reason,
      output: !reason && onlyReads(args.method) ? await host.run(listing(request(args))) : undefined,
    };
  },
  plan(args, { reason, output }) {
    if (reason) return { result: { stdout: `skipped, since '${reason.path}' ${reason.state}` } };
    if (output) return { result: resultOf(args, output) };
    const subject = `${args.method.toUpperCase()} ${withoutPassword(args.url)}`;
    return { result: { changed: false }, changes: [{ kind: "command", subject, script: request(args) }] };
  },
  failureIn: (args, result) =>
    result.has("status") ? whyRefused(args, Number(toText(result.get("status") ?? ""))) : undefined,
  conclude: (args, [output]) => (output ? resultOf(args, output) : {}),
});
