"""An action that writes its argument "value" down for runbook, as JSON, or returns its argument "keep"."""

import json
import os
from collections.abc import Iterable, Mapping

from ansible.plugins.action import ActionBase


def plain(value):
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        if "keep" in self._task.args:
            return {"kept": json.loads(json.dumps(self._task.args["keep"], default=plain))}
        answer = json.dumps(self._task.args["value"], default=plain)
        with open(os.path.join(os.environ["RUNBOOK_TASK_FOLDER"], "answer"), "w") as file:
            file.write(answer)
        return {}
