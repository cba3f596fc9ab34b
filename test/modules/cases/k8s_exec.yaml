cluster: true
cases:
  runs in the pod, and the task's undo on the host:
    task:
      k8s_exec: { namespace: "{{ ns }}", pod: ledger, command: sh -c 'echo "a  b" | tee $LEDGER' }
      undo: kubectl --kubeconfig /etc/kubernetes/admin.conf --cache-dir /dev/null -n {{ ns }} exec ledger -- sh -c 'rm -f $LEDGER'
    returns: [r.rc == 0, "r.stdout_lines == ['a  b']"]
    leaves: test "$(kube exec ledger -- sh -c 'cat $LEDGER')" = 'a  b'
    except: { second_plan: nothing can tell that a command has run }
  only reads, if the task says so:
    task: { k8s_exec: { namespace: "{{ ns }}", pod: ledger, command: hostname }, changed_when: false }
    returns: ["r.stdout_lines == ['ledger']"]
