#!/usr/bin/python3
"""Stand-in for kubelet and CRI-O: keeps one static pod's containers running under runc.

A pod gets a copy of the node's resolv.conf when it is made, and its containers share that copy through every restart.
"""
import json
import os
import secrets
import shutil
import socket
import subprocess
import time

STORE = "/run/containers/storage/overlay-containers"
ROOTFS = "/run/containers/rootfs"
BACK_OFF = 1


def record(entry):
    path = f"{STORE}/{entry['id']}/entry.json"
    with open(path + ".new", "w") as target:
        json.dump(entry, target)
    os.rename(path + ".new", path)


def create(**fields):
    entry = {"id": secrets.token_hex(32), "createdAt": str(time.time_ns()), **fields}
    os.makedirs(f"{STORE}/{entry['id']}/userdata")
    return entry


def start(pod, container, attempt):
    metadata = {"name": container["name"], "attempt": attempt}
    entry = create(podSandboxId=pod["id"], metadata=metadata, state="CONTAINER_RUNNING")
    binds = {"/dev": "/dev", "/host": ROOTFS, "/etc/resolv.conf": f"{STORE}/{pod['id']}/userdata/resolv.conf"}
    mounts = [{"destination": at, "source": source, "options": ["rbind"]} for at, source in binds.items()]
    spec = {
        "ociVersion": "1.0.2",
        "root": {"path": ROOTFS},
        "process": {"args": container["command"], "cwd": "/", "env": ["PATH=/usr/sbin:/usr/bin"]},
        "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"}, *mounts],
        "linux": {"namespaces": [{"type": "mount"}, {"type": "pid"}]},
    }
    bundle = f"{STORE}/{entry['id']}/userdata"
    with open(f"{bundle}/config.json", "w") as target:
        json.dump(spec, target)
    process = subprocess.Popen(["runc", "run", "--no-new-keyring", "--bundle", bundle, entry["id"]])
    record(entry)
    return entry, process


def run_pod():
    """Returns once `crictl stopp` has marked the pod, and its containers have ended."""
    with open("/etc/kubernetes/manifests/haproxy.yaml") as source:
        manifest = json.load(source)
    metadata = {**manifest["metadata"], "name": f"{manifest['metadata']['name']}-{socket.gethostname()}"}
    pod = create(metadata=metadata, state="SANDBOX_READY")
    shutil.copy("/etc/resolv.conf", f"{STORE}/{pod['id']}/userdata/resolv.conf")
    record(pod)
    containers = manifest["spec"]["containers"]
    runs = [start(pod, container, 0) for container in containers]
    while True:
        time.sleep(0.1)
        stopping = os.path.exists(f"{STORE}/{pod['id']}/stop")
        for index, (entry, process) in enumerate(runs):
            if process.poll() is None:
                if stopping:
                    subprocess.run(["runc", "kill", entry["id"], "KILL"])
            elif entry["state"] == "CONTAINER_RUNNING":
                entry.update(state="CONTAINER_EXITED", ended=time.time())
                record(entry)
            elif not stopping and time.time() > entry["ended"] + BACK_OFF:
                runs[index] = start(pod, containers[index], entry["metadata"]["attempt"] + 1)
        if stopping and all("ended" in entry for entry, _ in runs):
            return record({**pod, "state": "SANDBOX_NOTREADY"})


os.makedirs("/host", exist_ok=True)
os.makedirs(ROOTFS, exist_ok=True)
subprocess.run(["mount", "--bind", "/", ROOTFS], check=True)
while True:
    run_pod()
