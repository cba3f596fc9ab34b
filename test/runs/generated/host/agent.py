"""Builds a lab host's site and reads it back, with none of the product's code.

Each line of input is a JSON list of a function's name and its arguments, and is answered by one line.
It stays running because starting Python would cost more than a reading does.
"""

import errno
import hashlib
import http.server
import json
import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import threading

site = json.loads(sys.stdin.readline())

PROPERTIES = """Id Names Description LoadState ActiveState FragmentPath DropInPaths ExecStart Environment
EnvironmentFiles Wants Requires NeedDaemonReload""".split()
LISTS_IN_ANY_ORDER = {"Names", "Wants", "Requires"}
NEW_AT_EACH_START = ("INVOCATION_ID=", "SYSTEMD_EXEC_PID=", "JOURNAL_STREAM=")
needs_daemon_reload = False


def run(*argv, check=True):
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if check and done.returncode != 0:
        raise RuntimeError(f"{' '.join(argv)}: {done.stderr}")
    return done.stdout


def read(path):
    with open(path, "rb") as file:
        return file.read()


def walk(path):
    if os.path.lexists(path):
        yield path
    if os.path.isdir(path) and not os.path.islink(path):
        for name in sorted(os.listdir(path)):
            yield from walk(f"{path}/{name}")


def all_paths():
    return [path for root in site["roots"] for path in walk(root)]


def mount_points():
    points = (line.split()[4] for line in read("/proc/self/mountinfo").decode().splitlines())
    return [point for point in points if point.startswith("/srv/")]


def read_paths():
    found, names = {}, {}
    for path in all_paths():
        info = os.lstat(path)
        words = [stat.filemode(info.st_mode), f"{info.st_uid}:{info.st_gid}"]
        if stat.S_ISLNK(info.st_mode):
            words.append(f"-> {os.readlink(path)}")
        if stat.S_ISREG(info.st_mode):
            content = read(path)
            words.append(repr(content) if len(content) < 300 else hashlib.sha256(content).hexdigest())
        for name in sorted(os.listxattr(path, follow_symlinks=False)):
            words.append(f"{name}={os.getxattr(path, name, follow_symlinks=False).hex()}")
        found[path] = " ".join(words)
        if not stat.S_ISDIR(info.st_mode):
            names.setdefault((info.st_dev, info.st_ino), []).append(path)
    for group in names.values():
        if len(group) > 1:
            found[f"other names of {group[0]}"] = ", ".join(group[1:])
    return {**found, "mounts": " ".join(mount_points())}


def read_units():
    global needs_daemon_reload
    shown = run("systemctl", "show", "--property", ",".join(PROPERTIES), "--", *site["units"])
    needs_daemon_reload = "NeedDaemonReload=yes" in shown
    found = {}
    for unit, block in zip(site["units"], shown.strip().split("\n\n"), strict=True):
        for name, value in (line.split("=", 1) for line in block.splitlines()):
            if name in LISTS_IN_ANY_ORDER:
                value = " ".join(sorted(value.split()))
            # These go by times and PIDs.
            value = re.sub(r" ; start_time=.*", "", value)
            if name != "NeedDaemonReload":
                key = f"unit {unit} {name}"
                found[key] = f"{found[key]}, {value}" if key in found else value
    return found


def processes():
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            argv = read(f"/proc/{pid}/cmdline").decode().split("\0")[:-1]
            if argv[:1] in (["/bin/sleep"], ["leak"]):
                unit = read(f"/proc/{pid}/cgroup").decode().strip().rsplit("/", 1)[-1]
                yield argv, unit, read(f"/proc/{pid}/environ").decode(errors="replace").split("\0")[:-1]
        except (FileNotFoundError, ProcessLookupError):
            pass


def read_processes():
    found = {}
    for argv, unit, environment in processes():
        if argv[0] == "leak":
            found[f"process {' '.join(argv)}"] = "running"
        elif unit.endswith(".service") and unit != "ssh.service":
            kept = sorted(one for one in environment if not one.startswith(NEW_AT_EACH_START))
            found[f"process of {unit}: command"] = " ".join(argv)
            found[f"process of {unit}: environment"] = " ".join(kept)
            found[f"process of {unit}: configuration"] = repr(read(f"{site['seen']}/{unit}"))
    return found


def ask_haproxy(question):
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(site["haproxySocket"])
        link.sendall(f"{question}\n".encode())
        return link.makefile().read()


def read_haproxy():
    try:
        rows = [line.split(",") for line in ask_haproxy("show stat").splitlines()[1:] if line]
    except OSError as error:
        return {"haproxy": f"does not answer: {error}"}
    return {f"haproxy {row[0]}/{row[1]}": f"limit {row[6]}, {row[17]}, weight {row[18]}" for row in rows}


def sysctl_path(name):
    return f"/proc/sys/{name.replace('.', '/')}"


def read_lists():
    """What comes back in such a file goes last, so the order of its lines, and of a group's members, is left out."""
    found = {"hostname": socket.gethostname()}
    for path in filter(os.path.exists, site["lists"]):
        for line in read(path).decode().splitlines():
            if not line.startswith("#") or line.startswith("#Ansible"):
                found[f"{path}: {' '.join(sorted(re.split('[:,]', line)))}"] = line.split(",")[0].rsplit(":", 1)[0]
    return found


def observe():
    sysctls = {f"sysctl {name}": read(sysctl_path(name)).decode() for name in site["sysctls"]}
    return {**read_paths(), **read_units(), **read_processes(), **read_haproxy(), **read_lists(), **sysctls}


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def set_xattr(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        # tmpfs has user attributes only from Linux 6.6.
        if error.errno != errno.ENOTSUP or not name.startswith("user."):
            raise
        os.setxattr(path, name.replace("user.", "trusted."), value)


def make(path, entry):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if "link" in entry:
        return os.symlink(entry["link"], path)
    if "sameAs" in entry:
        return os.link(entry["sameAs"], path)
    if "content" in entry:
        with open(path, "wb") as file:
            file.write(entry["content"].encode("latin1"))
    elif "fifo" in entry:
        os.mkfifo(path)
    else:
        os.makedirs(path, exist_ok=True)
    if "mount" in entry:
        return run("mount", *entry["mount"], path)
    os.chown(path, *entry.get("owner", (0, 0)))
    os.chmod(path, entry.get("mode", 0o755 if os.path.isdir(path) else 0o644))
    for name, value in entry.get("xattrs", {}).items():
        set_xattr(path, name, bytes.fromhex(value))


def build(strays):
    """Makes the site afresh, whatever has become of it. `strays` are paths outside it to remove."""
    services = [unit for unit in site["units"] if unit.endswith(".service")]
    run("systemctl", "stop", "--", *services, check=False)
    for point in reversed(mount_points()):
        run("umount", "--lazy", point)
    for path in [*strays, *(path for path in all_paths() if path not in of_image)]:
        remove(path)
    for path in [*site["lists"], *site["restored"]]:
        remove(path)
        original = f"{site['originals']}/{os.path.basename(path)}"
        if os.path.lexists(original):
            run("cp", "-a", original, path)
    socket.sethostname(hostname)
    for path, entry in site["paths"].items():
        make(path, entry)
    for name, value in site["sysctls"].items():
        with open(sysctl_path(name), "w") as file:
            file.write(value)
    os.makedirs(site["seen"], exist_ok=True)
    run("systemctl", "daemon-reload")
    run("systemctl", "reset-failed")
    run("systemctl", "start", "--", *site["running"])
    ask_haproxy(site["haproxyOrder"])


def tidy(shell):
    """Takes away what a run leaves even when it is undone, and sets /bin/sh."""
    global needs_daemon_reload
    run("flock", "/run/lock/runbook.lock", "true")
    for folder in site["runbookFolders"]:
        remove(folder)
    if needs_daemon_reload:
        run("systemctl", "daemon-reload")
        needs_daemon_reload = False
    running = [argv for argv, _, _ in processes()]
    for argv in site["leaks"]:
        if argv not in running:
            subprocess.Popen(argv, executable="/usr/local/bin/leak", stdin=subprocess.DEVNULL)
    os.unlink("/bin/sh")
    os.symlink(shutil.which(shell), "/bin/sh")


class Ledger(http.server.BaseHTTPRequestHandler):
    """Adds the body of each POST to the ledger, so that `uri` has something to change."""

    def do_POST(self):
        with open(site["ledger"], "ab") as file:
            file.write(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


of_image = set(all_paths())
hostname = socket.gethostname()
os.makedirs(site["originals"])
run("cp", "-a", *filter(os.path.lexists, [*site["lists"], *site["restored"]]), site["originals"])
server = http.server.HTTPServer(("127.0.0.1", site["ledgerPort"]), Ledger)
threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps({"build": build, "tidy": tidy, "observe": observe}[name](*arguments)), flush=True)
