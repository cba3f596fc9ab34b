#!/usr/bin/python
"""Adds a line to /srv/log each time that it runs, so that a second run shows."""

DOCUMENTATION = """
options:
  line: {description: What to add}
  gate: {description: A file to wait for}
  reports: {description: What to say of it}
"""

import os
import time

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.tally_log import LOG

module = AnsibleModule(
    argument_spec={"line": {"required": True}, "gate": {}, "reports": {"default": "changed"}},
    supports_check_mode=True,
)
line, gate, reports = (module.params[name] for name in ("line", "gate", "reports"))
if module.check_mode:
    # As many modules in the wild do, "blind" answers without looking.
    module.exit_json(changed=reports == "changed", diff={"before": "", "after": line + "\n"})
with open(LOG, "a") as log:
    log.write(line + "\n")
while gate and not os.path.exists(gate):
    time.sleep(0.1)
if reports == "garbage":
    print("this is no result")
elif reports == "failed":
    module.fail_json(msg="it went wrong", rc=7)
else:
    module.exit_json(changed=reports != "ok", line=line)
