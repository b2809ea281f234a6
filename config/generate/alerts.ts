interface Alert {
  alert: string;
  expr: string;
  for?: string;
  severity: 'warning' | 'critical';
  summary: string;
}

const ROLLOUT = 'Rollout {{ $labels.namespace }}/{{ $labels.rollout }}';

// Every replica exports the Rollouts' gauges. Taking their maximum keeps an alert whole across a restart.
const STALLED = 'max by (namespace, rollout, reason) (sluice_rollout_stalled{reason!="Aborted"})';

const ALERTS: Alert[] = [
  {
    alert: 'SluiceReleaseStalled',
    expr: `${STALLED} unless on (namespace, rollout) sluice_rollout_finalising`,
    for: '5m',
    severity: 'warning',
    summary: `${ROLLOUT} is stalled. Its status message says why.`,
  },
  {
    alert: 'SluiceFinalisationStuck',
    expr: `max by (namespace, rollout, exit, step) (sluice_rollout_finalising) and on (namespace, rollout) ${STALLED}`,
    for: '5m',
    severity: 'critical',
    summary: `${ROLLOUT} cannot finish ending a release. Its status message says why.`,
  },
  {
    alert: 'SluiceReleaseAborted',
    expr: 'max by (namespace, rollout) (sluice_rollout_phase{phase="Degraded"})',
    severity: 'warning',
    summary: `${ROLLOUT} aborted a release, and its workload is still held.`,
  },
  {
    alert: 'SluiceNoLeader',
    expr: 'absent(sluice_leader == 1)',
    for: '2m',
    severity: 'critical',
    summary: 'No Sluice replica leads, so no release advances or rolls back.',
  },
  {
    alert: 'SluiceAdmissionFailing',
    // Only the API server sees a call that never arrives.
    expr:
      'sum(rate(sluice_admission_requests_total{result="error"}[5m])) > 0 or ' +
      'sum(rate(apiserver_admission_webhook_rejection_count{name=~".+[.]sluice[.]dev", error_type="calling_webhook_error"}[5m])) > 0',
    for: '5m',
    severity: 'critical',
    summary: "Sluice's webhooks fail, so changes to Rollouts and their workloads are refused.",
  },
  {
    alert: 'SluiceCertificateExpiring',
    expr: 'min(sluice_certificate_expiry_timestamp_seconds) - time() < 14 * 86400',
    for: '15m',
    severity: 'warning',
    summary: "The certificate of Sluice's webhooks has less than 14 days left.",
  },
];

/** A Prometheus rule file, which is also the spec of a PrometheusRule. */
export function alertRules(): object {
  const rules = ALERTS.map(({ severity, summary, ...rule }) => ({
    ...rule,
    labels: { severity },
    annotations: { summary, runbook: `docs/how-to/alerts.md#${rule.alert.toLowerCase()}` },
  }));
  return { groups: [{ name: 'sluice', rules }] };
}
