import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { startOf } from "../../../base/text/cut.ts";
import type { Evidence, Look } from "./request-evidence.ts";
import { connectionOpens, handshakeSteps, networkStop, type Stop, TIMED_OUT } from "./request-network.ts";

const UNAUTHORIZED = /\(Unauthorized\)|must be logged in|provide credentials/;
const FORBIDDEN = /\(Forbidden\)/;
const FROM_SERVER = /Error from server/;
const NO_CREDENTIALS =
  /getting credentials|unable to read client-|client-key|private key|remote error: tls: (\w+ )*certificate/;
const ON_THE_WAY = /Unable to connect|timeout|timed out|deadline exceeded|EOF|connection reset|broken pipe/i;
const SAID_CHARACTERS = 400;

const day = (date: Date) => date.toISOString().replace(/T(.{5}).*/, " $1 UTC");

/** kubectl's words, without its log's headers and a readiness report's passed checks. */
function wordsOf({ status, said }: Look, seconds: number): string {
  const words = said.replace(/\[\+\]\S+ (ok|excluded: ok)(\\n| )?|\b[EWI]\d{4} [\d:.]+ +\d+ \S+\] /g, "");
  if (!words) return status === TIMED_OUT ? `nothing in ${seconds}s` : `nothing, and exited with ${status}`;
  return startOf(words, SAID_CHARACTERS);
}

function certificateFault({ certificate, began }: Evidence): string | undefined {
  if (!certificate || !began) return undefined;
  const now = new Date(Number(began.said) * 1000);
  if (now > certificate.to) return `the client certificate expired on ${day(certificate.to)}`;
  if (now >= certificate.from) return undefined;
  return `the client certificate is not valid before ${day(certificate.from)}, and this host's clock says ${day(now)}`;
}

/** What /readyz said, if the server answered it at all. */
function readiness({ readyz }: Evidence): string | undefined {
  if (readyz?.status === 0) return "its /readyz passes";
  const failed = [...(readyz?.said ?? "").matchAll(/\[-\]([\w/-]+) failed/g)].map(([, check]) => check);
  if (failed.length > 0) return `its /readyz fails at ${failed.join(", ")}`;
  return FROM_SERVER.test(readyz?.said ?? "") ? "its /readyz gives an error" : undefined;
}

/** A reply from the server proves every stage before it, whatever a later look found. */
function stopByReply(evidence: Evidence): Stop | undefined {
  const { said } = evidence.request;
  const ready = readiness(evidence);
  const also = ready ? `, and ${ready}` : "";
  if (UNAUTHORIZED.test(said))
    return ["credentials", certificateFault(evidence) ?? "the server does not accept the credentials"];
  if (FORBIDDEN.test(said))
    return [
      "credentials",
      `the server does not let this user list nodes or services, so nothing was read from etcd${also}`,
    ];
  if (FROM_SERVER.test(said)) return ["answer", `the server answers with an error${also}`];
  if (NO_CREDENTIALS.test(said))
    return ["credentials", certificateFault(evidence) ?? "the client has no credentials that it can use"];
  if (/x509:|tls: /.test(said))
    return ["tls", "the client does not accept the server's certificate or handshake"];
  if (said.includes("proxyconnect"))
    return ["route", "the request goes through a proxy, which cannot be reached"];
  return undefined;
}

function stopBySilence(evidence: Evidence): Stop | undefined {
  const { request, server, seconds } = evidence;
  if (request.status !== TIMED_OUT && !ON_THE_WAY.test(request.said)) return undefined;
  const ready = readiness(evidence);
  if (ready)
    return ["answer", `the server is reached, and ${ready}, but a read gets no answer in ${seconds}s`];
  const steps = handshakeSteps(evidence);
  if (server.protocol === "http:" || (steps?.secured && !request.said.includes("TLS handshake")))
    return ["answer", `the server takes the connection, but gives no answer in ${seconds}s`];
  const open = connectionOpens(evidence) ? "the port is open, but " : "";
  const closed = evidence.handshake?.status === 35 || /EOF|connection reset/.test(request.said);
  if (closed) {
    return [
      "tls",
      `${open}the connection is closed before the TLS handshake ends, as by a balancer with no server`,
    ];
  }
  if (steps || request.said.includes("TLS handshake"))
    return ["tls", `${open}the TLS handshake gets no reply, as behind a balancer that is full`];
  return [
    "tls",
    `${open}nothing comes back; without curl on this host, it is not known if the handshake ends`,
  ];
}

/** Undefined if the request worked. Throws if the client failed for a reason of its own. */
export function stopOf(evidence: Evidence): { stage: Stop[0]; cause: string } | undefined {
  if (evidence.request.status === 0) return undefined;
  const said = wordsOf(evidence.request, evidence.seconds);
  const direct = !evidence.proxied && !readiness(evidence);
  const stop =
    stopByReply(evidence) ?? (direct ? networkStop(evidence) : undefined) ?? stopBySilence(evidence);
  if (!stop) throw new TaskFailure(`the client could not make the request: ${said}`);
  const [stage, seen] = stop;
  const expired = stage === "credentials" ? undefined : certificateFault(evidence);
  return { stage, cause: `${seen}${expired ? `; also, ${expired}` : ""}. kubectl said: ${said}` };
}
