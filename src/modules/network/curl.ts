import { STATUS_CODES } from "node:http";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { printBytes } from "../../host/bytes.ts";
import type { Output } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { toText } from "../../template/index.ts";
import { type ArgsOf, flag, text } from "../fields.ts";

/** A long option and its value. `true` is a switch; one that is false or undefined is left out. */
export type CurlOption = [name: string, value: string | number | boolean | undefined];

interface Response {
  status: number;
  reason: string;
  /** By lower-case name. */
  headers: Map<string, string>;
  body: string;
  url: string;
  redirected: boolean;
  /** Those that any of the responses set. */
  cookies: Map<string, string>;
}

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\\": "\\\\", '"': '\\"' };

const ALWAYS: CurlOption[] = [
  ["silent", true],
  ["show-error", true],
  ["globoff", true],
];

/** What `readResponse` reads. */
const WHOLE_RESPONSE: CurlOption[] = [
  ["include", true],
  ["proto", "=http,https"],
  ["write-out", "\n%{size_header} %{http_code} %{num_redirects} %{time_total} %{url_effective}"],
];

/** The options go in on standard input, so that no password or token is in a command line. */
export function curlWith(options: CurlOption[]): Command {
  const lines = [...ALWAYS, ...options].map(([name, value]) => {
    if (value === undefined || value === false) return "";
    return value === true
      ? `${name}\n`
      : `${name} = "${String(value).replace(/[\n\r\\"]/g, (found) => ESCAPES[found] ?? "")}"\n`;
  });
  return sh`${printBytes(Buffer.from(lines.join("")))} | curl -q --config -`;
}

/** Older versions of curl refuse a line of options that passes 100 KiB, and escapes may double a text. */
const LONGEST_OPTION = 32 * 1024;

export function curl(options: CurlOption[], body?: string): Command {
  const all = [...WHOLE_RESPONSE, ...options];
  const bytes = Buffer.from(body ?? "");
  if (bytes.length <= LONGEST_OPTION) return curlWith([...all, ["data-raw", body]]);
  return sh`${printBytes(bytes)} | { ${curlWith([...all, ["data-binary", "@/dev/fd/3"]])}; } 3<&0`;
}

/** The last of the heads that curl printed. */
export function readHead(heads: string): Pick<Response, "reason" | "headers"> {
  const [first = "", ...rows] = (heads.split(/\r?\n\r?\n/).at(-1) ?? "").split(/\r?\n/);
  const headers = new Map<string, string>();
  for (const row of rows) {
    const [, name = "", value = ""] = /^([^:]*):\s*(.*)/.exec(row) ?? [];
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  const [, status, ...words] = first.split(" ");
  return { reason: words.join(" ") || (STATUS_CODES[Number(status)] ?? ""), headers };
}

/** The whole seconds that a request took, also one that failed. */
export const secondsOf = ({ stdout }: Output) =>
  Number(/\n\d+ \d+ \d+ (\d+)[.,].*$/.exec(`${stdout}`)?.[1] ?? 0);

/** The last response, or why there was none. */
export function readResponse(output: Output): Response | string {
  if (output.code === 127)
    throw new TaskFailure("uri needs curl on the host; delegate_to a host that has it");
  if (output.code !== 0) return output.stderr.toString().trim().split("\n", 1)[0] ?? "";
  const printed = outputOf(output, "read the response");
  const [headBytes, status, redirects, , url = ""] = printed.slice(printed.lastIndexOf("\n") + 1).split(" ");
  const heads = output.stdout.toString("latin1", 0, Number(headBytes)).trimEnd();
  const { reason, headers } = readHead(heads);
  return {
    status: Number(status),
    reason,
    headers,
    body: output.stdout.toString("utf8", Number(headBytes), output.stdout.lastIndexOf("\n")),
    url,
    redirected: redirects !== "0",
    cookies: new Map(
      [...heads.matchAll(/^set-cookie: *([^=;\r\n]+)=([^;\r\n]*)/gim)].map(([, name = "", value = ""]) => [
        name,
        value,
      ]),
    ),
  };
}

export function headerLines(headers: Dict = new Map()): string[] {
  const lines = [...headers].map(([name, value]) => `${name}: ${toText(value)}`.trim());
  if (lines.some((line) => /[\r\n]/.test(line))) throw new TaskFailure("a header cannot hold a line break");
  return lines;
}

/** How a request logs in, whom it trusts, and whether it takes a proxy. */
export const accessFields = {
  url_username: text("The user to log in as.").alias("user", "username").optional(),
  url_password: text("That user's password.").alias("password").optional(),
  force_basic_auth: flag("Send the password without waiting to be asked.").default(false),
  validate_certs: flag("Check the server's certificate.").default(true),
  ca_path: text("A file on the host with the certificates to trust.").optional(),
  client_cert: text("A file on the host with the certificate to show.").optional(),
  client_key: text("A file on the host with its key.").optional(),
  use_proxy: flag("Use the proxy that the environment names.").default(true),
};

export function accessOptions(args: ArgsOf<typeof accessFields>): CurlOption[] {
  const logsIn = args.url_username !== undefined;
  return [
    ["user", logsIn && `${args.url_username}:${args.url_password ?? ""}`],
    ["anyauth", logsIn && !args.force_basic_auth],
    ["insecure", !args.validate_certs],
    ["cacert", args.ca_path],
    ["cert", args.client_cert],
    ["key", args.client_key],
    ["noproxy", !args.use_proxy && "*"],
  ];
}
