#!/usr/bin/python
"""Says what it was given, and as whom it ran."""

import getpass
import os

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={"value": {"type": "raw"}, "facts": {"type": "dict"}}, supports_check_mode=True)
module.exit_json(
    value=module.params["value"],
    user=getpass.getuser(),
    node=os.uname()[1],
    colour=os.environ.get("COLOUR"),
    ansible_facts=module.params["facts"] or {},
)
