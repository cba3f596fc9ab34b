#!/usr/bin/python
"""Has no check mode."""

from ansible.module_utils.basic import AnsibleModule

AnsibleModule(argument_spec={}).exit_json(changed=True)
