# The management nodes of a small site. Use it with `-i inventory/example-site.yaml`, or copy it to
# ./inventory/hosts.yaml or /etc/runbook/inventory, where it is found with no flag.
all:
  vars:
    ansible_user: root
  children:
    masters:
      hosts:
        ncn-m[001:003]:
    workers:
      hosts:
        ncn-w[001:004]:
    storage:
      hosts:
        ncn-s[001:003]:
    kubernetes:
      children:
        masters:
        workers:
