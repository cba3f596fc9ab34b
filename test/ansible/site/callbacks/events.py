"""An ansible-playbook callback that prints each task's outcome as one line of JSON."""

import json

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "events"

    def report(self, outcome, status):
        turns = outcome.result.get("results", [outcome.result])
        event = {
            "host": outcome.host.get_name(),
            "module": outcome.task.action.split(".")[-1],
            "status": status,
            "messages": [turn["msg"] for turn in turns if "msg" in turn and not turn.get("skipped")],
        }
        print(json.dumps(event, default=str), flush=True)

    def v2_runner_on_ok(self, result):
        self.report(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.report(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_skipped(self, result):
        self.report(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        self.report(result, "unreachable")
