import {
  DashboardBuilder,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  VariableRefresh,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as Stat } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TimeSeries } from '@grafana/grafana-foundation-sdk/timeseries';
import { BigValueColorMode, BigValueGraphMode, BigValueTextMode } from '@grafana/grafana-foundation-sdk/common';

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const ONE_ROLLOUT = '{namespace="$namespace", rollout="$rollout"}';

/** Queries by their legend. */
type Queries = Record<string, string>;

function targets(queries: Queries): DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expr], index) =>
    new DataqueryBuilder()
      .refId(String.fromCharCode(65 + index))
      .expr(expr)
      .legendFormat(legend),
  );
}

function graph(title: string, unit: string, queries: Queries): TimeSeries {
  return new TimeSeries()
    .title(title)
    .datasource(DATASOURCE)
    .unit(unit)
    .min(0)
    .span(8)
    .height(8)
    .targets(targets(queries));
}

function stat(title: string, unit: string, queries: Queries, text = BigValueTextMode.ValueAndName): Stat {
  return new Stat()
    .title(title)
    .datasource(DATASOURCE)
    .unit(unit)
    .span(8)
    .height(5)
    .textMode(text)
    .colorMode(BigValueColorMode.None)
    .graphMode(BigValueGraphMode.None)
    .noValue('none')
    .targets(targets(queries).map((target) => target.instant()));
}

/** Shows the labels of a series whose value is always 1. */
function label(title: string, queries: Queries): Stat {
  return stat(title, 'none', queries, BigValueTextMode.Name);
}

function rate(metric: string, by: string): string {
  return `sum by (${by}) (rate(sluice_${metric}[$__rate_interval]))`;
}

function p99(metric: string, ...by: string[]): string {
  return `histogram_quantile(0.99, ${rate(`${metric}_bucket`, ['le', ...by].join(', '))})`;
}

/** Over the dashboard's whole range: releases are too rare for a rate. */
function total(metric: string, by = ''): string {
  return `sum by (${by}) (increase(sluice_${metric}[$__range]))`;
}

function mean(metric: string, by: string): string {
  return `${total(`${metric}_sum`, by)} / (${total(`${metric}_count`, by)} > 0)`;
}

// The SDK would have us use its second schema, which Grafana before version 12 cannot load.
/* eslint-disable @typescript-eslint/no-deprecated */
function dashboard(uid: string, title: string): DashboardBuilder {
  return new DashboardBuilder(title)
    .uid(uid)
    .tags(['sluice'])
    .refresh('30s')
    .time({ from: 'now-6h', to: 'now' })
    .withVariable(new DatasourceVariableBuilder('datasource').type('prometheus'));
}
/* eslint-enable @typescript-eslint/no-deprecated */

function variable(name: string, query: string): QueryVariableBuilder {
  return new QueryVariableBuilder(name).datasource(DATASOURCE).query(query).refresh(VariableRefresh.OnTimeRangeChanged);
}

export function fleetDashboard(): object {
  const each = (gauge: string, labels = ''): string => `max by (namespace, rollout${labels}) (sluice_rollout_${gauge})`;
  const name = '{{namespace}}/{{rollout}}';
  return dashboard('sluice-fleet', 'Sluice / Fleet')
    .withRow(new RowBuilder('Releases'))
    .withPanel(graph('Rollouts by phase', 'none', { '{{phase}}': `count by (phase) (${each('phase', ', phase')})` }))
    .withPanel(graph('Canary weight', 'percent', { [name]: `${each('canary_weight_percent')} > 0` }))
    .withPanel(
      graph('Longest waits', 's', {
        [`${name}: {{reason}}`]: `topk(10, time() - ${each('waiting_since_timestamp_seconds', ', reason')})`,
      }),
    )
    .withPanel(label('Stalled or aborted', { [`${name}: {{reason}}`]: each('stalled', ', reason') }))
    .withPanel(stat('Releases ended', 'none', { '{{outcome}}': `round(${total('releases_total', 'outcome')}) > 0` }))
    .withPanel(stat('Mean release duration', 's', { '{{outcome}}': mean('release_duration_seconds', 'outcome') }))
    .withPanel(stat('Steps finished', 'none', { '{{step}}': `round(${total('steps_total{stage="ended"}', 'step')})` }))
    .withPanel(stat('Mean grace wait', 's', { '{{action}}': mean('grace_wait_seconds', 'action') }))
    .withPanel(stat('Drift repairs', 'none', { repairs: `round(${total('drift_repairs_total')})` }))
    .withRow(new RowBuilder('Controller'))
    .withPanel(graph('Leader', 'none', { '{{instance}}': 'sluice_leader' }))
    .withPanel(graph('Reconciles', 'ops', { '{{result}}': rate('reconciles_total', 'result') }))
    .withPanel(
      graph('Reconcile time, p99', 's', {
        running: p99('reconcile_duration_seconds'),
        queued: p99('queue_wait_seconds'),
      }),
    )
    .withPanel(graph('Queue depth', 'none', { waiting: 'sum(sluice_queue_depth)' }))
    .withPanel(graph('API requests', 'reqps', { '{{verb}} {{code}}': rate('api_requests_total', 'verb, code') }))
    .withPanel(graph('API latency, p99', 's', { '{{verb}}': p99('api_request_duration_seconds', 'verb') }))
    .withPanel(
      graph('Admission reviews', 'reqps', {
        '{{webhook}} {{result}}': rate('admission_requests_total', 'webhook, result'),
      }),
    )
    .withPanel(graph('Admission latency, p99', 's', { '{{webhook}}': p99('admission_duration_seconds', 'webhook') }))
    .withPanel(graph('Memory', 'bytes', { '{{instance}}': 'sluice_process_resident_memory_bytes' }))
    .withPanel(stat('Certificate', 's', { left: 'min(sluice_certificate_expiry_timestamp_seconds) - time()' }))
    .build();
}

export function releaseDashboard(): object {
  const of = (gauge: string, by = ''): string => `max by (${by}) (sluice_rollout_${gauge}${ONE_ROLLOUT})`;
  return dashboard('sluice-release', 'Sluice / Release')
    .withVariable(variable('namespace', 'label_values(sluice_rollout_phase, namespace)'))
    .withVariable(variable('rollout', 'label_values(sluice_rollout_phase{namespace="$namespace"}, rollout)'))
    .withPanel(label('Phase', { '{{phase}}': of('phase', 'phase') }))
    .withPanel(
      stat('Waiting for', 's', {
        '{{reason}} on {{kind}}': `time() - ${of('waiting_since_timestamp_seconds', 'reason, kind')}`,
      }),
    )
    .withPanel(stat('Last release', 's', { '{{outcome}}': of('last_release_duration_seconds', 'outcome') }))
    .withPanel(graph('Step', 'none', { step: of('step'), steps: of('steps') }))
    .withPanel(graph('Canary weight', 'percent', { weight: of('canary_weight_percent') }))
    .withPanel(graph('Canary pods', 'none', { pods: of('canary_replicas'), ready: of('canary_ready_replicas') }))
    .withPanel(
      graph('Waits', 's', {
        '{{reason}} on {{kind}}': `time() - ${of('waiting_since_timestamp_seconds', 'reason, kind')}`,
      }),
    )
    .withPanel(graph('Finalisation', 'none', { '{{exit}}: {{step}}': of('finalising', 'exit, step') }))
    .withRow(new RowBuilder('Checks'))
    .withPanel(
      label('Verdicts', {
        '{{check}}: {{verdict}} ({{measurement}})': of('check_verdict', 'check, verdict, measurement'),
      }),
    )
    .withPanel(
      graph('Values and thresholds', 'none', {
        '{{check}}': of('check_value', 'check'),
        '{{check}} {{bound}}': of('check_threshold', 'check, bound'),
      }),
    )
    .withPanel(graph('Error rates', 'percentunit', { '{{check}} {{side}}': of('check_error_ratio', 'check, side') }))
    .build();
}
