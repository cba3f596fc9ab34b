// Every way in which a connection fails, in one wording for both SSH clients.
import { quote } from "../base/shell.ts";
import { Unreachable } from "./transport.ts";

/** The server hung up before the login, as sshd does at random past MaxStartups. */
export class Dropped extends Unreachable {
  constructor() {
    super(
      "the server closed the connection before the login",
      "sshd may be overloaded or starting: try again, or with fewer --forks, and see MaxStartups and its log",
      true,
    );
  }
}

/** ssh2 gave up for a reason that may not stop the system's `ssh`. A host key is never that reason. */
export class BeyondSsh2 extends Unreachable {}

export const lostLink = () => new Unreachable("the connection was lost", undefined, true);

export const noAnswer = (port: number, seconds: number) =>
  new Unreachable(
    `no answer on port ${port} after ${seconds}s`,
    "check that the host is up and that no firewall is in the way; --timeout waits longer",
    true,
  );

export const stalledLogin = (seconds: number) =>
  new Unreachable(
    `the login stalled for ${seconds}s`,
    "the host may be overloaded, or waiting for DNS, LDAP or a home folder; --timeout waits longer",
    true,
  );

export const tooManyFiles = () =>
  new Unreachable(
    "this machine allows no more open files",
    "raise the limit with ulimit -n, or take fewer hosts with --limit",
  );

const NETWORK_CAUSES = [
  {
    sign: /ECONNREFUSED|connection refused/i,
    message: (port: number) => `connection refused on port ${port}`,
    advice: "check that sshd is running there, and on this port",
    passing: true,
  },
  {
    sign: /ENOTFOUND|name or service not known|no address associated|EAI_AGAIN|in name resolution|not resolve/i,
    message: () => "the name does not resolve",
    advice: "check the spelling, DNS and /etc/hosts, or give the address as ansible_host",
    passing: true,
  },
  {
    sign: /E(HOST|NET)UNREACH|no route to host|network is unreachable/i,
    message: () => "no route to the host",
    advice: "check that the host is up and that this machine is on its network",
    passing: true,
  },
  {
    sign: /administratively prohibited/i,
    message: () => "the jump host does not forward connections",
    advice: "see AllowTcpForwarding and PermitOpen in its sshd_config",
    passing: false,
  },
];

/** The cause named by an error code, or by the words of `ssh` or a jump host. */
export function networkFailure(text: string, port: number, seconds: number): Unreachable | undefined {
  if (/ETIMEDOUT|timed out/i.test(text)) return noAnswer(port, seconds);
  if (/EMFILE|too many open files/i.test(text)) return tooManyFiles();
  const cause = NETWORK_CAUSES.find(({ sign }) => sign.test(text));
  return cause && new Unreachable(cause.message(port), cause.advice, cause.passing);
}

export const loginRefused = (user: string, advice?: string) =>
  new Unreachable(
    `the login as ${user} was refused`,
    advice ?? "check the user (--user) and the key (--private-key, ssh-add -l), or give a password with -k",
  );

export const passwordRefused = (user: string) =>
  new Unreachable(`the password for ${user} was refused`, "check the password and the user (--user)");

export const unknownKey = (strict: boolean) =>
  new Unreachable(
    "the host key is not known",
    strict
      ? "StrictHostKeyChecking is yes: check the key and add it to known_hosts"
      : "run on a terminal to see and accept it, or set StrictHostKeyChecking to accept-new",
  );

export const declinedKey = () => new Unreachable("the host key was not accepted");

export const changedKey = (name: string, file: string) =>
  new Unreachable(
    "the host key has changed",
    `someone may be posing as the host; if it was rebuilt, run: ssh-keygen -f ${quote(file)} -R ${quote(name)}`,
  );

export const revokedKey = () =>
  new Unreachable("the host key is revoked", "the key may be stolen: the host needs a new one");

export const noCommonAlgorithm = () =>
  new BeyondSsh2(
    "no algorithm in common with the server",
    "see KexAlgorithms, HostKeyAlgorithms, Ciphers and MACs in the SSH configuration",
  );

export const noShell = (said: string) =>
  new Unreachable(
    `the host gave no shell${said && `: ${said}`}`,
    "check the user's login shell, and MaxSessions and ForceCommand in sshd_config",
    true,
  );

export const noTunnel = () =>
  new Unreachable(
    "the jump host cannot reach the host",
    "check that the host is up, and AllowTcpForwarding on the jump host",
    true,
  );

export const proxyFailed = (said: string) =>
  new Unreachable(`the ProxyCommand failed: ${said}`, "try the command by hand", true);

export const badConfiguration = (detail: string) =>
  new Unreachable(`the SSH configuration cannot be used: ${detail}`);

export const noSshProgram = (need: string) =>
  new Unreachable(`${need} needs the ssh program, which is not installed`, "install OpenSSH's client");

export const atJumpHost = (name: string, { message, advice, passing }: Unreachable) =>
  new Unreachable(`jump host ${name}: ${message}`, advice, passing);
