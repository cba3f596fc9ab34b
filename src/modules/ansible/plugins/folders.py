"""Has Ansible look for a task's files where the task stands in its real playbook. It gives no variables."""

import json
import os

from ansible.playbook.base import Base
from ansible.plugins.vars import BaseVarsPlugin

Base.get_search_path = lambda task: json.loads(os.environ["RUNBOOK_SEARCH_PATH"])


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        return {}
