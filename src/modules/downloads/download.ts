import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { checksum } from "../../host/bytes.ts";
import { withHostPrograms } from "../../host/paths/library.ts";
import type { HostReader } from "../../host/reader.ts";
import { digest } from "../files/common/write.ts";
import { withoutPassword } from "../network/address.ts";
import { type CurlOption, curlWith, readHead } from "../network/curl.ts";
import source from "./download.sh?raw";

/** Up to this size a download comes here, for its diff, and is fetched only once. */
const SMALL_BYTES = 1024 * 1024;

export const isUrl = (text: string) => /^(https?|ftp|file):\//i.test(text);

/** An address for the plan and the journal. A query may hold a token. */
export const shownUrl = (url: string) => withoutPassword(url).replace(/[?#].*/s, "");

/** As Ansible's, `seconds` bounds each silence and not the whole download. */
export function fetching(url: string, seconds: number): CurlOption[] {
  const patience = Math.max(1, Math.ceil(seconds));
  return [
    ["url", url],
    ["proto", "=http,https,ftp,file"],
    ["proto-redir", "=http,https,ftp"],
    ["location", true],
    ["connect-timeout", patience],
    ["speed-limit", 1],
    ["speed-time", patience],
  ];
}

/** Prints the body, and fails for an error page or a body that is cut short. */
export const printBody = (options: CurlOption[]): Command => curlWith([...options, ["fail", true]]);

export interface Download {
  /** Undefined if the protocol has none. */
  status?: number;
  reason: string;
  headers: Map<string, string>;
  /** Where the redirects led. */
  url: string;
  /** If it is small. */
  content?: Buffer;
  size?: number;
  /** By algorithm. It is empty if only the start was read. */
  sums: Map<string, string>;
}

/**
 * Has the host read the address and keep nothing. With `onlyStart`, a large body is not read to its end.
 * Gives a text if there was no whole answer.
 */
export async function download(
  host: HostReader,
  options: CurlOption[],
  { algorithm = "sha256", onlyStart = false } = {},
): Promise<Download | string> {
  const request = curlWith([
    ...options,
    ["dump-header", "/dev/stderr"],
    ["write-out", "%{stderr}\nrb-reply %{http_code} %{url_effective}\n"],
  ]);
  const reader = onlyStart ? sh`head -c ${SMALL_BYTES + 1}` : sh`rb_measure ${SMALL_BYTES + 1} ${algorithm}`;
  const { stdout, stderr } = await host.run(
    withHostPrograms(sh`{ trap '' PIPE; ${request}; echo "rb-code $?" >&2; } | ${reader}`, source),
  );
  const said = stderr.toString("latin1");
  // A server's own lines come first, and cannot pass for these.
  const told = new Map(
    [...said.matchAll(/^rb-(\w+) +(.*)$/gm)].map(([, name = "", value = ""]) => [name, value]),
  );
  const code = told.get("code");
  if (code === "127") throw new TaskFailure("a download needs curl on the host");
  const isSmall = stdout.length <= SMALL_BYTES;
  // 23 is curl's code for output that nobody reads.
  if (code !== "0" && !(code === "23" && onlyStart && !isSmall))
    return /^curl: .*/m.exec(said)?.[0] ?? `curl exited with ${code}`;

  const [status, url = ""] = (told.get("reply") ?? "").split(/ (.*)/);
  const head = readHead(said.slice(0, Math.max(0, said.lastIndexOf("\r\n\r\n"))));
  const reply = { ...head, url, status: /^https?:/i.test(url) ? Number(status) : undefined };
  if (isSmall) {
    const sums = ["sha1", algorithm].map((name) => [name, digest(name, stdout)] as const);
    return {
      ...reply,
      content: stdout,
      size: stdout.length,
      sums: new Map([...sums, ["sha256", checksum(stdout)]]),
    };
  }
  if (onlyStart) {
    const length = head.headers.has("content-encoding") ? undefined : head.headers.get("content-length");
    return { ...reply, size: Number(length) || undefined, sums: new Map() };
  }
  const sums = ["sha1", "sha256", algorithm].map(
    (name) => [name, /^[\da-f]+/.exec(told.get(name) ?? "")?.[0] ?? ""] as const,
  );
  const missing = sums.find(([, sum]) => !sum);
  if (missing) throw new TaskFailure(`the host's ${missing[0]}sum gave no sum of the download`);
  return { ...reply, size: Number(told.get("size")), sums: new Map(sums) };
}
