import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import { credentialsInLine } from "../../base/text/credentials.ts";
import { Unread, Unreadable } from "../../base/values/value.ts";
import type { PlannedPath, Stream } from "../../changes/path/change.ts";
import { sumOf } from "../../host/paths/sum.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import { type ArgsOf, duration, field, flag, mapping, text, textList } from "../fields.ts";
import {
  attributeChanges,
  attributeFields,
  attributesFor,
  describe,
  type WantedAttributes,
  wantedAttributes,
} from "../files/common/attributes.ts";
import { absent, inspectPath, pathField, requireParent, resultPath } from "../files/common/paths.ts";
import { backupSuffix, digest, writeFields } from "../files/common/write.ts";
import { defineModule, type Plan, type Result } from "../module.ts";
import { withoutPassword } from "../network/address.ts";
import { accessFields, accessOptions, type CurlOption, headerLines } from "../network/curl.ts";
import { type Checksum, checksumField, sumInList } from "./checksum.ts";
import { type Download, download, fetching, isUrl, printBody, shownUrl } from "./download.ts";

const { ca_path: _, ...access } = accessFields;

const fields = {
  url: field(
    "text",
    "An http, https, ftp or file address.",
    "an http, https, ftp or file address",
    (value) => (typeof value === "string" && isUrl(value.trim()) ? value.trim() : undefined),
  ),
  dest: pathField("The file to write, or a folder to put it in under the name that the server gives."),
  checksum: checksumField.optional(),
  force: flag("Download it even if dest has the checksum, or is newer than the server's.").default(false),
  ...attributeFields,
  backup: writeFields.backup,
  headers: mapping("Headers to send.").optional(),
  unredirected_headers: textList(
    "Only Authorization and Cookie, which never follow a redirect to another host.",
  ).optional(),
  http_agent: text("The User-Agent header.").default("ansible-httpget"),
  timeout: duration("How long the server may be silent.").default(10),
  decompress: flag("Unpack a body that the server has encoded with gzip.").default(true),
  ...access,
  use_netrc: flag("Take a login from the user's .netrc.").default(true),
  ciphers: textList("The TLS ciphers to offer.").optional(),
  tmp_dest: pathField("It has no effect: the download is written beside dest.").optional(),
};

type Args = ArgsOf<typeof fields>;

function request(args: Args, url: string, ...more: string[]): CurlOption[] {
  const other = args.unredirected_headers?.find((name) => !/^(authorization|cookie)$/i.test(name));
  if (other)
    throw new TaskFailure(`curl cannot keep the header ${other} from a redirect; give the final address`);
  const given = headerLines(args.headers);
  const encoding = given.some((line) => /^accept-encoding:/i.test(line)) ? [] : ["Accept-Encoding: identity"];
  return [
    ...fetching(url, args.timeout),
    ...accessOptions({ ...args, url_username: args.url_username || undefined, ca_path: undefined }),
    ...[...given, ...encoding, ...more].map((line): CurlOption => ["header", line]),
    ["user-agent", args.http_agent],
    ["compressed", args.decompress],
    ["netrc-optional", args.use_netrc],
    ["ciphers", args.ciphers?.join(":")],
  ];
}

const nameIn = (url: string) =>
  shownUrl(url)
    .replace(/^\w+:\/\/[^/]*/, "")
    .split("/")
    .at(-1) || "index.html";

/** The server chooses this name, so only its last part counts. */
function nameOf({ headers, url }: Download): string {
  const [, quoted, bare] =
    /(?:^|;)\s*filename\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/i.exec(
      headers.get("content-disposition") ?? "",
    ) ?? [];
  const given = Buffer.from(quoted?.replace(/\\(.)/g, "$1") ?? bare?.trim() ?? "", "latin1").toString();
  const name = given.split("/").at(-1) || nameIn(url);
  if (name === "." || name === "..")
    throw new TaskFailure(`the server names the file "${name}"; give dest a name`);
  return name;
}

const isWhole = (reply: Download | string): reply is Download =>
  typeof reply !== "string" && (reply.status ?? 200) === 200;

const statusLine = ({ status, reason }: Download) => `HTTP Error ${status}: ${reason}`;

async function wantedSum(args: Args, host: HostReader): Promise<Checksum | undefined> {
  if (!args.checksum) return undefined;
  const { algorithm, value } = args.checksum;
  if (!isUrl(value)) return args.checksum;
  const list = await download(host, request(args, value), { onlyStart: true });
  if (!isWhole(list))
    throw new TaskFailure(
      `cannot get ${shownUrl(value)}: ${typeof list === "string" ? list : statusLine(list)}`,
    );
  if (!list.content) throw new TaskFailure(`${shownUrl(value)} is too large for a list of sums`);
  return {
    algorithm,
    value: sumInList(list.content.toString(), nameIn(args.url), algorithm, shownUrl(value)),
  };
}

/** In a dry run, a file may be only planned. */
async function sumAt(host: HostReader, file: PathInfo, algorithm: string): Promise<string | undefined> {
  if (file.type !== "file" || algorithm === "sha256") return file.sum;
  if (file.content) return digest(algorithm, file.content);
  return host.isPlanned?.(file.path) ? undefined : sumOf(host, file.path, algorithm);
}

/** A file comes with its sum, and with its content if that may be read. */
async function lookAt(host: HostReader, path: string): Promise<PathInfo> {
  const found = await inspectPath(host, path, { sum: true, follow: true });
  if (found.type !== "file" || (found.size ?? 0) > LIMITS.editedFileBytes) return found;
  return host.path(found.path, { content: true }).catch((error: unknown) => {
    if (error instanceof Unread) return found;
    throw error;
  });
}

interface Facts {
  before: PathInfo;
  /** As the result gives it. */
  dest: string;
  wanted: WantedAttributes;
  checksum?: Checksum;
  /** Undefined if the file has the checksum already. */
  reply?: Download | string;
  oldSha1?: string;
  backupSuffix?: string;
  elapsed: number;
}

async function inspect(args: Args, host: HostReader, now: () => number): Promise<Facts> {
  const began = now();
  const [found, wanted, checksum] = await Promise.all([
    lookAt(host, args.dest),
    wantedAttributes(args, host),
    wantedSum(args, host),
  ]);
  const facts = { before: found, dest: resultPath(args.dest, found), wanted, checksum, elapsed: 0 };
  const isFolder = found.type === "directory";
  if (!isFolder && args.dest.endsWith("/")) throw new TaskFailure(`there is no folder ${args.dest}`);
  requireParent(found);
  if (checksum && found.type === "file" && !args.force) {
    const sum = await sumAt(host, found, checksum.algorithm);
    if (sum === undefined) throw new Unread(new Unreadable("unknown", `the new content of ${found.path}`));
    if (sum === checksum.value) return facts;
  }

  const since = `If-Modified-Since: ${new Date((found.mtime ?? 0) * 1000).toUTCString()}`;
  const reply = await download(host, request(args, args.url, ...cacheHeaders(args, found, since)), {
    algorithm: checksum?.algorithm,
    // The sum that the host will check is known, so one download is enough.
    onlyStart: checksum?.algorithm === "sha256" && !isFolder && found.sum !== checksum.value,
  });
  const elapsed = Math.floor(now() - began);
  if (!isWhole(reply)) return { ...facts, reply, elapsed };
  const before = isFolder ? await host.path(posix.join(found.path, nameOf(reply)), { sum: true }) : found;
  if (before.type !== "absent" && before.type !== "file")
    throw new TaskFailure(`${before.path} is not a regular file`);
  const file = isFolder && before.type === "file" ? await lookAt(host, before.path) : before;
  const dest = isFolder ? posix.join(facts.dest, nameOf(reply)) : facts.dest;
  const oldSha1 = await sumAt(host, file, "sha1");
  return { ...facts, before: file, dest, reply, oldSha1, elapsed, backupSuffix: backupSuffix(args) };
}

function cacheHeaders({ force, checksum }: Args, { type }: PathInfo, since?: string): string[] {
  if (force || (checksum && type === "file")) return ["Cache-Control: no-cache"];
  return type === "file" && since ? [since] : [];
}

function streamOf(args: Args, { before, checksum }: Facts, { sums, size }: Download): Stream {
  const sum = sums.get("sha256") ?? checksum?.value ?? "";
  const from = `${size === undefined ? "" : `${formatBytes(size)} `}from ${shownUrl(args.url)}`;
  const about =
    sums.size > 0 ? `${from}, SHA-256 ${sum}` : `${from}, not read yet: it must have the SHA-256 ${sum}`;
  return { print: printBody(request(args, args.url, ...cacheHeaders(args, before))), sum, size, about };
}

function backupOf(before: PathInfo, path: string, { identity }: WantedAttributes): PlannedPath {
  const { sum = "", size, mode, uid, gid } = before;
  const stream = { print: sh`cat -- ${before.path}`, sum, size, about: `a copy of ${before.path}` };
  // Only root may give a file away.
  const after = { type: "file", stream, mode, ...(identity.uid === 0 && { uid, gid }) } as const;
  return { kind: "path", before: absent(path), after };
}

function plan(args: Args, facts: Facts): Plan {
  const { before, dest, wanted, checksum, reply, elapsed } = facts;
  const base = { url: withoutPassword(args.url), dest, elapsed };
  const asItIs = before.type === "absent" ? {} : describe(before, before.type, { identity: wanted.identity });
  const unchanged = (result: Result): Plan => ({ result: { ...base, ...asItIs, changed: false, ...result } });
  const described = { ...base, ...describe(before, "file", wanted), checksum_dest: facts.oldSha1 ?? null };
  if (reply === undefined) {
    const changes = attributeChanges(before, wanted);
    const msg = `file already exists${changes.length > 0 ? " but file attributes changed" : ""}`;
    return { result: { ...described, checksum_src: null, msg }, changes };
  }
  if (typeof reply === "string") return unchanged({ failed: true, msg: `Request failed: ${reply}` });
  const { status: status_code = null, content, sums, size, headers } = reply;
  const response = statusLine(reply);
  if (status_code === 304 && before.type === "file" && !checksum && !args.force)
    return unchanged({ status_code, msg: response });
  if ((status_code ?? 200) !== 200)
    return unchanged({ failed: true, status_code, response, msg: `Request failed: ${response}` });
  const sum = checksum && (sums.get(checksum.algorithm) ?? checksum.value);
  if (checksum && sum !== checksum.value) {
    const msg = `The checksum of ${shownUrl(args.url)} did not match ${checksum.value}; it was ${sum}`;
    return unchanged({
      failed: true,
      msg,
      checksum_src: sums.get("sha1"),
      checksum_dest: described.checksum_dest,
    });
  }

  const msg = `OK (${(status_code === null ? size : headers.get("content-length")) ?? "unknown"} bytes)`;
  const result = { ...described, status_code, msg, size, checksum_src: sums.get("sha1") };
  if (before.type === "file" && before.sum === sums.get("sha256"))
    return { result, changes: attributeChanges(before, wanted) };
  // An old file that was not read has nothing to make a diff of.
  const isDiffed = content && (before.type === "absent" || before.content);
  const body = content ? { content } : { stream: streamOf(args, facts, reply) };
  const after = { type: "file", ...body, ...attributesFor(before, "file", wanted) } as const;
  const backup = before.type === "file" && facts.backupSuffix ? before.path + facts.backupSuffix : undefined;
  return {
    result: { ...result, backup_file: backup },
    changes: [
      ...(backup ? [backupOf(before, backup, wanted)] : []),
      { kind: "path", before, after, secret: !isDiffed },
    ],
  };
}

export const getUrl = defineModule({
  name: "get_url",
  summary: "Downloads a file on the host, with its curl.",
  notes:
    "Returns dest, status_code, checksum_src, checksum_dest, size, mode, owner, group and backup_file. " +
    "The plan has the diff of up to 1 MiB, and otherwise the SHA-256 that the file must have. " +
    "Such a file is downloaded twice, unless checksum gives its SHA-256.",
  example: 'get_url:\n  url: http://rgw-vip.nmn/ncn-utils/csi\n  dest: /usr/local/bin/csi\n  mode: "0755"',
  fields,
  effect: "changes",
  inspect: (args, { host, watch }) => inspect(args, host, () => watch.now()),
  plan: (args, facts) => ({
    ...plan(args, facts),
    credentials: credentialsInLine(withoutPassword(args.url)),
  }),
  // A large file with a known SHA-256 was not read before it was written.
  async finish({ checksum, dest }, watch, _, result) {
    if (!checksum || result.has("checksum_src")) return {};
    const { found, failure } = await watch.visit(
      { deadline: watch.now() + LIMITS.taskSeconds },
      async (user) => {
        const { path, size } = await inspectPath(user, dest, { follow: true });
        return { size, checksum_src: await sumOf(user, path, "sha1") };
      },
    );
    if (!found) throw new TaskFailure(`${dest} was written, but cannot be read back: ${failure}`);
    return found;
  },
});
