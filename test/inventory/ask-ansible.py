"""Answers for many sites at once, from the classes behind ansible-inventory and `ansible --list-hosts`."""
import json
import sys

from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.vars.manager import VariableManager

COMPARED = {"a", "b", "c", "literal", "ansible_port", "ansible_group_priority", "group_names"}


def answer(folder, patterns):
    loader = DataLoader()
    loader.set_basedir(f"{folder}/playbook")
    inventory = InventoryManager(loader, [f"{folder}/inventory"])
    variables = VariableManager(loader, inventory)
    return {
        "groups": inventory.get_groups_dict(),
        "hosts": {
            name: {key: value for key, value in variables.get_vars(host=host).items() if key in COMPARED}
            for name, host in inventory.hosts.items()
        },
        "matches": {pattern: matches(inventory, pattern) for pattern in patterns},
    }


def matches(inventory, pattern):
    return [host.name for host in inventory.get_hosts(pattern)]


init_plugin_loader()
json.dump([answer(**site) for site in json.load(sys.stdin)], sys.stdout)
