/** The nearest thing that works, for what Ansible has and this language leaves out. */

function table(hints: Record<string, string>): Map<string, string> {
  return new Map(
    Object.entries(hints).flatMap(([names, hint]) => names.split(" ").map((name) => [name, hint] as const)),
  );
}

const KEYWORDS = table({
  "become_flags become_exe": "sudo is run with fixed flags; for others, call sudo in a shell task",
  "sudo su": "write become: true",
  "sudo_user su_user": "write become_user",
  always_run: "write check_mode: false",
  static: "choose between import_tasks and include_tasks",
  break_when: "put it under loop_control",
  listen: "only a handler listens; to run several tasks for a topic, make the handler an include_tasks",
  with_filetree: "register a find with delegate_to: localhost, and loop over its files",
});

const MODULES = table({
  include: "use import_tasks or include_tasks",
  import_playbook: "import_playbook stands among plays, not among tasks",
  hosts: "this looks like a play among tasks; check its indentation",

  archive: "use command with tar, and an undo",
  synchronize: "use copy, or command with rsync",
  assemble: "use template",
  "helm k8s_cp k8s_rollback": "use command with kubectl or helm, and an undo",
  "k8s_taint k8s_service": "use k8s",
  "k8s_facts k8s_cluster_info": "use k8s_info",
  package_facts: "use probe, and register its output",
  haproxy: "use haproxy_server",
  pids: "use processes",
  expect: "use command with stdin",
});

const PROVISIONING =
  /^(apt|yum|dnf|zypper|apk|rpm|package|pip|npm|gem|snap|known_hosts|git|iptables|firewalld|ufw|selinux|lvol|lvg|filesystem|docker|podman|ec2|azure|gcp|os|mysql|postgresql)(\d*$|_)/;

export const USE_COMMAND = "have it in an Ansible on this machine, or use command with an undo";

export function insteadOfModule(name: string): string | undefined {
  const short = name.slice(name.lastIndexOf(".") + 1);
  if (PROVISIONING.test(short)) return USE_COMMAND;
  return MODULES.get(short);
}

const ON_EACH_TASK =
  /^(register|changed_when|failed_when|until|retries|delay|async|poll|undo|undo_if|irreversible|repeatable)$/;
const HANDED_DOWN =
  /^(become|remote_user|port|connection|delegate_|module_defaults|environment|check_mode|diff|ignore_|notify|guard|throttle|timeout|any_errors)/;

export function insteadOfKeyword(key: string, where: string): string | undefined {
  const [isImport, isInclude] = [where.startsWith("import_"), where.startsWith("include_")];
  const groups = isImport || where === "a block";
  if (groups && /^(loop|with_)/.test(key))
    return "to repeat several tasks, loop over include_tasks or include_role";
  if ((groups || isInclude) && ON_EACH_TASK.test(key)) return "put it on the tasks inside";
  if (isInclude && HANDED_DOWN.test(key)) {
    return `it would not reach the included tasks: put it under apply, or use ${where.replace("include", "import")}`;
  }
  if (where === "a play" && key === "when") return "put the tasks in a block with this condition";
  return (
    KEYWORDS.get(key) ?? (key.startsWith("with_") ? "use loop, with filters to shape the list" : undefined)
  );
}
