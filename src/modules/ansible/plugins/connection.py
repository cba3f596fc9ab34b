"""Ansible's connection for one task: it has runbook run each command, over the login that runbook holds."""

DOCUMENTATION = """
name: runbook
short_description: Reach the host through runbook
description: Reach the host through runbook
author: runbook
options:
  pipelining: {description: Send modules as input, type: bool, default: true}
  remote_user: {description: Left unset since runbook has logged in}
  ssh_args: {description: For rsync, vars: [{name: ansible_ssh_args}]}
  ssh_common_args: {description: Unused}
  ssh_extra_args: {description: Unused}
"""

import base64
import json
import os
import signal
import socket
import threading
import traceback

from ansible.errors import AnsibleError, AnsibleFileNotFound
from ansible.plugins.connection import ConnectionBase

FOLDER = os.environ["RUNBOOK_TASK_FOLDER"]
CHUNK = 512 * 1024


def connect():
    link = socket.socket(socket.AF_UNIX)
    link.connect(os.path.join(FOLDER, "socket"))
    return link


def ask(**request):
    with connect() as link:
        link.sendall(json.dumps(request).encode() + b"\n")
        with link.makefile("rb") as stream:
            reply = json.loads(stream.readline())
    return reply["code"], base64.b64decode(reply["stdout"]), base64.b64decode(reply["stderr"])


def transfer(**request):
    code, stdout, stderr = ask(**request)
    if code != 0:
        raise AnsibleError("cannot transfer %s: %s" % (request["path"], stderr.decode(errors="replace")))
    return stdout


def end_with(link):
    """Nothing of the task may go on once runbook has let go, or has been killed."""
    try:
        link.recv(1)
    finally:
        # Newer Ansibles give a worker a group of its own, and may wait for ever once only that has ended.
        try:
            os.killpg(int(os.environ["RUNBOOK_GROUP"]), signal.SIGTERM)
        finally:
            os.killpg(0, signal.SIGTERM)


def encoded(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def text(value):
    return os.fsdecode(value) if isinstance(value, bytes) else str(value)


class Connection(ConnectionBase):
    transport = os.environ["RUNBOOK_TRANSPORT"]
    has_pipelining = True
    always_pipeline_modules = True

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        threading.Thread(target=end_with, args=(connect(),), daemon=True).start()
        ask(type="begin")

    def _connect(self):
        self._connected = True
        return self

    def exec_command(self, cmd, in_data=None, sudoable=True):
        only_reads = any(frame.name == "discover_interpreter" for frame in traceback.extract_stack())
        return ask(type="read" if only_reads else "run", command=text(cmd), input=encoded(in_data or b""))

    def put_file(self, in_path, out_path):
        if not os.path.exists(in_path):
            raise AnsibleFileNotFound("there is no file %s" % text(in_path))
        with open(in_path, "rb") as source:
            while True:
                offset = source.tell()
                data = source.read(CHUNK)
                transfer(type="put", path=text(out_path), offset=offset, input=encoded(data))
                if len(data) < CHUNK:
                    return

    def fetch_file(self, in_path, out_path):
        with open(out_path, "wb") as target:
            while True:
                data = transfer(type="get", path=text(in_path), size=CHUNK, index=target.tell() // CHUNK)
                target.write(data)
                if len(data) < CHUNK:
                    return

    def reset(self):
        pass

    def close(self):
        self._connected = False
