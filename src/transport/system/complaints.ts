import { lastLine } from "../dialogue.ts";
import * as failures from "../failures.ts";
import type { Login } from "../login.ts";
import { Unreachable } from "../transport.ts";

/** What `ssh` says when the other side hangs up before the login, or before `ssh` could even greet it. */
export const HUNG_UP =
  /^(?:(?:kex|ssh)_exchange_identification|Connection (?:closed|reset) by|banner exchange: .*(?:Broken pipe|reset by peer)).*$/m;

/** `ssh` exits with 255 for every cause, so only its words, which it never translates, tell them apart. */
export function causeInStderr(stderr: string, { settings, connectSeconds }: Login): Unreachable | undefined {
  if (/REVOKED HOST KEY|revoked by file/.test(stderr)) return failures.revokedKey();
  if (/IDENTIFICATION HAS CHANGED/.test(stderr)) {
    const file = /^Offending .*key in (.*):\d+/m.exec(stderr)?.[1] ?? "~/.ssh/known_hosts";
    return failures.changedKey(
      /[Hh]ost key for (\S+) has changed/.exec(stderr)?.[1] ?? settings.keyName,
      file,
    );
  }
  if (/Host key verification failed/.test(stderr)) {
    const flaw = /^Certificate invalid: (.*?)\r?$/m.exec(stderr)?.[1];
    if (flaw)
      return new Unreachable(
        `the host certificate is not valid: ${flaw}`,
        "have the host's key signed again",
      );
    return failures.unknownKey(settings.hostKeyChecking === "yes");
  }
  const denied = /^(\S+)@\S+: Permission denied|Too many authentication failures/m.exec(stderr);
  if (denied) return failures.loginRefused(denied[1] ?? settings.user);
  if (/Unable to negotiate/.test(stderr)) return failures.noCommonAlgorithm();
  const network = failures.networkFailure(stderr, settings.port, connectSeconds);
  if (network) return network;
  if (/Session open refused|open failed: .*session/.test(stderr)) return failures.noShell("");
  return /Connection (closed|reset)|Broken pipe/.test(stderr) ? new failures.Dropped() : undefined;
}

export function proxyFailure(stderr: string, login: Login): Unreachable {
  const ownWords = stderr
    .replace(new RegExp(HUNG_UP, "gm"), "")
    .replace(/^Warning: Permanently added.*$/gm, "");
  const said = lastLine(ownWords);
  const cause = causeInStderr(ownWords, login);
  if (!said || cause instanceof failures.Dropped) return new failures.Dropped();
  if (!cause) return failures.proxyFailed(said);
  return new Unreachable(`through the ProxyCommand: ${cause.message}`, cause.advice, cause.passing);
}
