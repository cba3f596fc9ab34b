"""Has Ansible's modprobe read the stand-in's list of loaded modules."""

import builtins

real_open = builtins.open
builtins.open = lambda path, *rest, **named: real_open(
    "/opt/kernel/loaded" if path == "/proc/modules" else path, *rest, **named
)
