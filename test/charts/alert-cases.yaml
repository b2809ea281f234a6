rule_files: [../../charts/sluice/generated/alerts.yaml]
tests:
  - name: a stall alerts once for both replicas, and ends with its Rollout
    interval: 1m
    input_series:
      - {
          series: 'sluice_rollout_stalled{namespace="shop",rollout="web",reason="RouteMissing",pod="a"}',
          values: 1x10 stale,
        }
      - {
          series: 'sluice_rollout_stalled{namespace="shop",rollout="web",reason="RouteMissing",pod="b"}',
          values: 1x10 stale,
        }
      - {
          series: 'sluice_rollout_finalising{namespace="shop",rollout="healthy",exit="Success",step="ResumeWorkload"}',
          values: 1x20,
        }
    alert_rule_test:
      - { alertname: SluiceReleaseStalled, eval_time: 4m }
      - alertname: SluiceReleaseStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: { namespace: shop, rollout: web, reason: RouteMissing, severity: warning }
            exp_annotations:
              summary: Rollout shop/web is stalled. Its status message says why.
              runbook: docs/how-to/alerts.md#sluicereleasestalled
      - { alertname: SluiceReleaseStalled, eval_time: 12m }
      - { alertname: SluiceFinalisationStuck, eval_time: 10m }

  - name: a stall during an exit is a stuck finalisation only
    interval: 1m
    input_series:
      - { series: 'sluice_rollout_stalled{namespace="shop",rollout="web",reason="WriteRefused"}', values: 1x10 }
      - {
          series: 'sluice_rollout_finalising{namespace="shop",rollout="web",exit="Deleted",step="RemoveCanaryService"}',
          values: 1x10,
        }
    alert_rule_test:
      - { alertname: SluiceReleaseStalled, eval_time: 6m }
      - alertname: SluiceFinalisationStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: { namespace: shop, rollout: web, exit: Deleted, step: RemoveCanaryService, severity: critical }
            exp_annotations:
              summary: Rollout shop/web cannot finish ending a release. Its status message says why.
              runbook: docs/how-to/alerts.md#sluicefinalisationstuck

  - name: an abort is no stall, and ends with the next release
    interval: 1m
    input_series:
      - { series: 'sluice_rollout_phase{namespace="shop",rollout="web",phase="Degraded"}', values: 1x10 stale }
      - { series: 'sluice_rollout_phase{namespace="shop",rollout="web",phase="Progressing"}', values: _x11 1x5 }
      - { series: 'sluice_rollout_stalled{namespace="shop",rollout="web",reason="Aborted"}', values: 1x10 stale }
    alert_rule_test:
      - { alertname: SluiceReleaseStalled, eval_time: 6m }
      - alertname: SluiceReleaseAborted
        eval_time: 1m
        exp_alerts:
          - exp_labels: { namespace: shop, rollout: web, severity: warning }
            exp_annotations:
              summary: Rollout shop/web aborted a release, and its workload is still held.
              runbook: docs/how-to/alerts.md#sluicereleaseaborted
      - { alertname: SluiceReleaseAborted, eval_time: 12m }

  - name: a change of leader is quiet; only standbys, or no replica at all, is not
    interval: 1m
    input_series:
      - { series: 'sluice_leader{pod="a"}', values: 1 0x10 stale }
      - { series: 'sluice_leader{pod="b"}', values: 0 0 1 1 0x7 stale }
    alert_rule_test:
      - { alertname: SluiceNoLeader, eval_time: 1m }
      - { alertname: SluiceNoLeader, eval_time: 3m }
      - alertname: SluiceNoLeader
        eval_time: 7m
        exp_alerts: &no-leader
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No Sluice replica leads, so no release advances or rolls back.
              runbook: docs/how-to/alerts.md#sluicenoleader
      - { alertname: SluiceNoLeader, eval_time: 30m, exp_alerts: *no-leader }

  - name: reviews that fail alert; those that deny, and a single failure, do not
    interval: 1m
    input_series:
      - { series: 'sluice_admission_requests_total{webhook="validate-rollout",result="denied"}', values: 0+5x40 }
      - { series: 'sluice_admission_requests_total{webhook="hold-workload",result="error"}', values: 0 1x20 1+1x20 }
    alert_rule_test:
      - { alertname: SluiceAdmissionFailing, eval_time: 6m }
      - { alertname: SluiceAdmissionFailing, eval_time: 15m }
      - alertname: SluiceAdmissionFailing
        eval_time: 30m
        exp_alerts: &admission
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Sluice's webhooks fail, so changes to Rollouts and their workloads are refused.
              runbook: docs/how-to/alerts.md#sluiceadmissionfailing

  - name: calls that never reach our webhooks alert; another's do not
    interval: 1m
    input_series:
      - {
          series: 'apiserver_admission_webhook_rejection_count{name="other.example",error_type="calling_webhook_error"}',
          values: 0+1x30,
        }
      - {
          series: 'apiserver_admission_webhook_rejection_count{name="hold.sluice.dev",error_type="calling_webhook_error"}',
          values: 0x15 0+1x15,
        }
    alert_rule_test:
      - { alertname: SluiceAdmissionFailing, eval_time: 15m }
      - { alertname: SluiceAdmissionFailing, eval_time: 25m, exp_alerts: *admission }

  - name: the certificate that expires first counts, from 14 days before
    interval: 1m
    input_series:
      # 14 days and 30 minutes after the start.
      - { series: 'sluice_certificate_expiry_timestamp_seconds{pod="a"}', values: 1211400x60 }
      - { series: 'sluice_certificate_expiry_timestamp_seconds{pod="b"}', values: 31536000x60 }
    alert_rule_test:
      - { alertname: SluiceCertificateExpiring, eval_time: 40m }
      - alertname: SluiceCertificateExpiring
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The certificate of Sluice's webhooks has less than 14 days left.
              runbook: docs/how-to/alerts.md#sluicecertificateexpiring
