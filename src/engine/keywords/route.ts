import { TaskFailure } from "../../base/errors/task-failure.ts";
import { quote } from "../../base/shell.ts";
import { Locked } from "../../base/vault/keyring.ts";
import type { Route } from "../../journal/events.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { refusedVariable } from "../../playbook/config/refused.ts";
import type { Task } from "../../playbook/model.ts";
import { renderDeep, toBool, toText } from "../../template/index.ts";
import { directivesInArgs, splitWords } from "../../transport/config/syntax.ts";
import type { Destination, Passwords } from "../connection-pool.ts";
import { ifKnown } from "../host-error.ts";
import type { Site } from "../variables/site.ts";
import { Variables } from "../variables/variables.ts";
import { countFrom, flagOf, inKeyword, secondsOf, textOf } from "./values.ts";

type Keywords = Partial<
  Pick<Task, "delegateTo" | "connection" | "remoteUser" | "port" | "become" | "becomeUser" | "becomeMethod">
>;

/** The first of these `ansible_*` variables that is set. As in Ansible, the name with `ssh_` or `sudo_` goes first. */
function connection(scope: Variables, ...names: string[]): string | undefined {
  for (const name of names) {
    const value = scope.find(`ansible_${name}`);
    if (value !== undefined && value !== null && value !== "") return toText(value);
  }
  return undefined;
}

function passwordsOf(scope: Variables): Passwords {
  const { login, become } = scope.site.passwords;
  return {
    login: connection(scope, "ssh_password", "ssh_pass", "password") ?? login,
    become: connection(scope, "sudo_pass", "become_pass", "become_password") ?? become,
  };
}

/** In Ansible's order, since `ssh` takes an option's first value. A variable that is empty still replaces a setting. */
function sshArgumentsOf(scope: Variables): string | undefined {
  const { config } = scope.site.options;
  const given = (name: string, configured?: string) =>
    toText(scope.find(`ansible_${name}`) ?? configured ?? "");
  const wish = config && connection(scope, "ssh_host_key_checking", "host_key_checking");
  const checksKeys = wish === undefined ? (config?.checksHostKeys ?? true) : toBool(wish);
  const provider = given("ssh_pkcs11_provider", config?.pkcs11Provider);
  const parts = [
    provider && `-o ${quote(`PKCS11Provider=${provider}`)}`,
    given("ssh_args", config?.sshArgs),
    !checksKeys && "-o StrictHostKeyChecking=no",
    given("ssh_common_args", config?.sshCommonArgs),
    given("ssh_extra_args", config?.sshExtraArgs),
  ];
  return parts.filter(Boolean).join(" ") || undefined;
}

/** Ansible puts `ssh_args` before its own user and port, so that theirs win. */
function inSshArgs(scope: Variables, option: "user" | "port"): string | undefined {
  const text = toText(scope.find("ansible_ssh_args") ?? scope.site.options.config?.sshArgs ?? "");
  try {
    return directivesInArgs(splitWords(text)).find(([keyword]) => keyword === option)?.[1];
  } catch {
    // The login reports a quote that is not closed.
    return undefined;
  }
}

/** As with ansible.cfg, only a plain playbook is stopped by what was set for Ansible. */
function refuseUnsupported(scope: Variables, becomes: boolean, isLocal: boolean): void {
  if (!scope.site.options.config) return;
  const applies = (name: string) =>
    /^(become|sudo)_/.test(name) ? becomes : !(isLocal && /^(ssh_|private_key)/.test(name));
  const why = refusedVariable((name) => (applies(name) ? connection(scope, name) : undefined));
  if (why) throw new TaskFailure(why);
}

/** As in Ansible, a connection variable wins over a keyword, a keyword over a flag, and a flag over ansible.cfg. */
function routeOf(task: Keywords, own: Variables): { route: Route; scope: Variables } {
  const name = textOf("delegate_to", task.delegateTo, own) || own.host;
  const scope = name === own.host ? own : own.of(name);
  const { options } = scope.site;
  const { config } = options;

  const kind =
    connection(scope, "connection") ??
    textOf("connection", task.connection, own) ??
    config?.connection ??
    "ssh";
  if (!/^(ansible\.builtin\.)?(ssh|smart|paramiko(_ssh)?|local)$/.test(kind)) {
    throw new TaskFailure(`the connection "${kind}" is not supported; use ssh or local`);
  }
  const wish = connection(scope, "become");
  const becomes = wish === undefined ? (flagOf("become", task.become, own) ?? options.become) : toBool(wish);
  const method =
    (becomes && (connection(scope, "become_method") ?? textOf("become_method", task.becomeMethod, own))) ||
    "sudo";
  if (!/^(ansible\.(builtin|legacy)\.)?sudo$/.test(method))
    throw new TaskFailure(`become_method "${method}" is not supported; use sudo`);
  refuseUnsupported(scope, becomes, kind.endsWith("local"));
  const become = becomes
    ? (connection(scope, "sudo_user", "become_user") ??
      textOf("become_user", task.becomeUser, own) ??
      config?.becomeUser ??
      "root")
    : undefined;
  if (kind.endsWith("local")) return { route: { name, address: "localhost", local: true, become }, scope };

  const port =
    inSshArgs(scope, "port") ??
    connection(scope, "ssh_port", "port") ??
    countFrom(1, "port", task.port, own)?.toString();
  if (port !== undefined && !/^\d{1,5}$/.test(port))
    throw new TaskFailure(`ansible_port must be a number, not ${port}`);
  const seconds = connection(scope, "ssh_timeout");
  if (seconds !== undefined && !/^[1-9]\d{0,4}$/.test(seconds))
    throw new TaskFailure(`ansible_ssh_timeout must be a number of seconds from 1 to 99999, not ${seconds}`);
  const route = {
    name,
    address: connection(scope, "ssh_host", "host") ?? name,
    local: false,
    port: port === undefined ? config?.port : Number(port),
    user:
      inSshArgs(scope, "user") ??
      connection(scope, "ssh_user", "user") ??
      textOf("remote_user", task.remoteUser, own) ??
      options.user ??
      config?.user,
    privateKey: connection(scope, "ssh_private_key_file", "private_key_file") ?? options.privateKey,
    sshArgs: sshArgumentsOf(scope),
    ...(seconds !== undefined && { connectSeconds: Number(seconds) }),
    become,
  };
  return { route, scope };
}

function environmentOf({ environment = [] }: Partial<Task>, scope: Variables): Map<string, string> {
  const variables = new Map<string, string>();
  for (const layer of inKeyword("environment", () =>
    environment.map((written) => renderDeep(written, scope)),
  )) {
    if (!(layer instanceof Map)) throw new TaskFailure(`environment must be a mapping, not ${toText(layer)}`);
    for (const [name, value] of layer) {
      if (!/^[A-Za-z_]\w*$/.test(String(name)))
        throw new TaskFailure(`"${name}" cannot name an environment variable`);
      variables.set(String(name), toText(value));
    }
  }
  return variables;
}

/** Where a task runs, and as whom. Nothing is contacted yet. */
export function destinationOf(task: Partial<Task>, own: Variables): Destination {
  const { route, scope } = routeOf(task, own);
  return {
    route: scope.site.reroute(route, false),
    passwords: passwordsOf(scope),
    environment: environmentOf(task, own),
    seconds: secondsOf("timeout", task.timeout, own) || undefined,
  };
}

/** A recorded route, with the passwords that the journal does not have. */
export function destinationAt(site: Site, route: Route, seconds?: number): Destination {
  return {
    route: site.reroute(route, true),
    seconds,
    passwords: ifKnown(() => passwordsOf(new Variables(site, route.name))) ?? site.passwords,
  };
}

/** Whether the host's login has a password that is encrypted, and cannot be read. */
export function hasLockedLogin(site: Site, host: string): boolean {
  const isLocked = ifKnown(() => {
    try {
      return !passwordsOf(new Variables(site, host));
    } catch (error) {
      if (error instanceof Locked) return true;
      throw error;
    }
  });
  return isLocked === true;
}

/** Where a change was made. */
export const destinationOfChange = (site: Site, { intent }: ChangeRecord) =>
  destinationAt(site, intent.route, intent.seconds);

/** Only the keywords that say how to log in, for work that is on the host's behalf but not the task's. */
export function loginOf({
  connection,
  remoteUser,
  port,
  become,
  becomeUser,
  becomeMethod,
}: Keywords): Keywords {
  return { connection, remoteUser, port, become, becomeUser, becomeMethod };
}
