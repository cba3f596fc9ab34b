# shellcheck shell=sh
section python
# The order in which Ansible looks for one.
for python in python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3; do
  command -v $python >/dev/null || continue
  $python -I -c 'import sys, importlib.util as u; print(*sys.version_info, sys.implementation.name, bool(u.find_spec("_ssl")), sys.executable)'
  break
done
