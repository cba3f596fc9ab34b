title: Reach the Kubernetes API without HAProxy
description: >-
  This playbook writes a kubeconfig on each master that goes straight to an API server, and proves that it works. It
  gives you kubectl back while HAProxy is full or down, and repairs nothing.
outcome: contains
notes: |
  Use it when `kubectl` times out and `runbook diagnose` says that requests stop at HAProxy. After the run, give
  `kubectl` the new file on any master: `kubectl --kubeconfig /root/admin-direct.conf get nodes`.

  ## What it does

  Each master looks for an API server that is ready, at an address that the server's certificate covers. It tries its
  own server first, and then those of the other masters. It writes a copy of the admin kubeconfig that points at that
  server, and makes a request with the copy.

  The copy holds the admin key, so it has mode 0600. Its content appears in no diff, output or journal.

  ## What cannot be undone

  Everything can be undone: `runbook rollback` removes the copy.

inputs:
  kubeconfig: { type: string, default: "", help: "The admin kubeconfig on the masters, if it is not in a usual place" }
  bypass_kubeconfig: { type: string, default: /root/admin-direct.conf, help: Where the copy goes }

plays:
  - name: Bypass HAProxy
    hosts: masters
    tasks:
      - import_tasks: tasks/read-api-address.yaml

      - import_tasks: tasks/bypass-kubeconfig.yaml
