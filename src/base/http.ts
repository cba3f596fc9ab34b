import { existsSync, readFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { rootCertificates } from "node:tls";
import { codeOf, messageOf } from "./errors/problem.ts";
import { formatBytes } from "./limits.ts";
import { formatDuration } from "./text/duration.ts";

/** Debian's, SUSE's and Red Hat's. Node has only the public authorities, and a site adds its own here. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/certs/ca-bundle.crt",
];
const LARGEST_BYTES = 128 * 2 ** 20;

export interface HttpRequest {
  url: URL;
  /** For all of it, to the end of the answer. */
  seconds: number;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  /** In PEM. They are trusted in place of the usual ones. */
  authorities?: string;
}

/** Its message says why, and never has the URL's path or password. */
export class HttpFailure extends Error {
  /** The status of the answer, if one came. */
  status?: number;
  /** The server was sent the whole request, and gave no status, so it may have acted on it. */
  mayHaveArrived = false;
}

function usualAuthorities(): string[] {
  const files = [process.env.NODE_EXTRA_CA_CERTS ?? "", ...SYSTEM_BUNDLES].filter(existsSync);
  return [...rootCertificates, ...files.map((file) => readFileSync(file, "utf8"))];
}

/** Gives the body of a 2xx answer. A redirect is a failure, as it would take a token or a secret elsewhere. */
export function send({ url, seconds, headers, body, authorities }: HttpRequest): Promise<string> {
  return new Promise((resolve, reject) => {
    const isSecure = url.protocol === "https:";
    const options = { method: body === undefined ? "GET" : "POST", headers, agent: false };
    const request = isSecure
      ? secureRequest(url, { ...options, ca: authorities ?? usualAuthorities() })
      : plainRequest(url, options);
    let status: number | undefined;
    let wasSent = false;
    const fail = (cause: string) => {
      clearTimeout(timer);
      reject(Object.assign(new HttpFailure(cause), { status, mayHaveArrived: wasSent && !status }));
      request.destroy();
    };
    const timer = setTimeout(
      () => fail(`it gave no whole answer in ${formatDuration(seconds)}`),
      seconds * 1000,
    );
    request.on("error", (error) => fail(messageOf(error) || `${codeOf(error)}`));
    request.on("finish", () => {
      wasSent = true;
    });
    request.on("response", (response) => {
      const { statusCode = 0 } = response;
      status = statusCode;
      if (statusCode < 200 || statusCode > 299) return fail(`it answered with status ${statusCode}`);
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > LARGEST_BYTES) fail(`its answer is larger than ${formatBytes(LARGEST_BYTES)}`);
      });
      response.on("error", () => fail("its answer was cut short"));
      response.on("end", () => {
        clearTimeout(timer);
        resolve(Buffer.concat(chunks).toString());
      });
    });
    request.end(body);
  });
}
