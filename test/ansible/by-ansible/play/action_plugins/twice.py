"""Runs tally twice, the second time with the task's arguments."""

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self._execute_module("tally", {"line": task_vars.get("greeting", "first")}, task_vars=task_vars)
        return self._execute_module("tally", self._task.args, task_vars=task_vars)
