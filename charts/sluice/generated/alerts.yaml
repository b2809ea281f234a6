# Generated from config/generate/alerts.ts by "npm run generate".
groups:
  - name: sluice
    rules:
      - alert: SluiceReleaseStalled
        expr: max by (namespace, rollout, reason) (sluice_rollout_stalled{reason!="Aborted"}) unless on (namespace, rollout) sluice_rollout_finalising
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Rollout {{ $labels.namespace }}/{{ $labels.rollout }} is stalled. Its status message says why.
          runbook: docs/how-to/alerts.md#sluicereleasestalled
      - alert: SluiceFinalisationStuck
        expr: max by (namespace, rollout, exit, step) (sluice_rollout_finalising) and on (namespace, rollout) max by (namespace, rollout, reason) (sluice_rollout_stalled{reason!="Aborted"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Rollout {{ $labels.namespace }}/{{ $labels.rollout }} cannot finish ending a release. Its status message says why.
          runbook: docs/how-to/alerts.md#sluicefinalisationstuck
      - alert: SluiceReleaseAborted
        expr: max by (namespace, rollout) (sluice_rollout_phase{phase="Degraded"})
        labels:
          severity: warning
        annotations:
          summary: Rollout {{ $labels.namespace }}/{{ $labels.rollout }} aborted a release, and its workload is still held.
          runbook: docs/how-to/alerts.md#sluicereleaseaborted
      - alert: SluiceNoLeader
        expr: absent(sluice_leader == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Sluice replica leads, so no release advances or rolls back.
          runbook: docs/how-to/alerts.md#sluicenoleader
      - alert: SluiceAdmissionFailing
        expr: sum(rate(sluice_admission_requests_total{result="error"}[5m])) > 0 or sum(rate(apiserver_admission_webhook_rejection_count{name=~".+[.]sluice[.]dev", error_type="calling_webhook_error"}[5m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Sluice's webhooks fail, so changes to Rollouts and their workloads are refused.
          runbook: docs/how-to/alerts.md#sluiceadmissionfailing
      - alert: SluiceCertificateExpiring
        expr: min(sluice_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The certificate of Sluice's webhooks has less than 14 days left.
          runbook: docs/how-to/alerts.md#sluicecertificateexpiring
