groups:
  - name: runbook
    rules:
      # Allow a few of the schedule's intervals. This also fires if the timer has stopped.
      - alert: RunbookNotSucceeding
        expr: time() - runbook_last_success_timestamp_seconds{schedule!=""} > 3 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The schedule {{ $labels.schedule }} has not succeeded for 3 hours. See `runbook schedule list`.

      - alert: RunbookNeedsPerson
        expr: runbook_last_run_exit_code == 3
        labels: { severity: warning }
        annotations:
          summary: runbook {{ $labels.command }} stopped at something that a person must decide. See `runbook runs`.

      - alert: RunbookHostsFailing
        expr: runbook_hosts_failed > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} hosts keep failing in runbook {{ $labels.command }}."

      - alert: RunbookIncidentKeepsComing
        expr: avg_over_time((runbook_findings > bool 0)[1d:5m]) > 0.5
        for: 1d
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.playbook }} finds its incident in most runs. The cause is still there."

      - alert: RunbookTemporaryFixOverdue
        expr: max by (instance) (runbook_temporary_fixes_overdue) > 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: A temporary fix is past its time. See `runbook expire --dry-run`.

  # For `runbook respond`. It needs HAProxy's own exporter: http-request use-service prometheus-exporter.
  - name: incidents
    rules:
      - alert: HAProxyBackendFull
        expr: sum by (instance, proxy) (haproxy_server_current_sessions) >= sum by (instance, proxy) (haproxy_server_limit_sessions > 0)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The servers of {{ $labels.proxy }} are at their limit of connections.
