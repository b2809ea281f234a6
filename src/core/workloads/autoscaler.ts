import type { V2MetricTarget, V2MetricValueStatus } from '@kubernetes/client-node';
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js';
import type { Plain } from '../objects/json.js';
import type { HorizontalPodAutoscaler } from '../objects/kinds.js';

// A HorizontalPodAutoscaler asks for its metric's ratio to the target, times the ready pods of both sides. If both sides
// followed that number, it would count more pods in each round, and run to its maximum with a metric below its target.

export const COUNTS_BOTH_SIDES =
  'During a release it counts the pods of both revisions, so it can ask for more replicas with its metric below the target';

interface Reading {
  /** Of the metric to its target. */
  ratio: number;
  /** Whether it measures a load that the pods share. Memory, or the length of a queue, does not fall with more pods. */
  shared: boolean;
}

const SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'] as const;

function ratioOf(current: Plain<V2MetricValueStatus>, target: Plain<V2MetricTarget>): number {
  if (target.averageUtilization) return (current.averageUtilization ?? NaN) / target.averageUtilization;
  const field = target.averageValue ? 'averageValue' : 'value';
  const [has, wanted] = [current[field], target[field]];
  return has && wanted ? Number(quantityToScalar(has)) / Number(quantityToScalar(wanted)) : NaN;
}

/** Status lists the metrics in the order of the spec, with an empty entry for one that could not be read. */
function readingsOf({ spec, status }: HorizontalPodAutoscaler): Reading[] {
  return (spec.metrics ?? []).flatMap((metric, index) =>
    SOURCES.flatMap((source) => {
      const [target, current] = [metric[source]?.target, status?.currentMetrics?.[index]?.[source]?.current];
      const ratio = target && current ? ratioOf(current, target) : NaN;
      const resource = (metric.resource ?? metric.containerResource)?.name;
      return Number.isNaN(ratio) ? [] : [{ ratio, shared: resource ? resource === 'cpu' : target?.type !== 'Value' }];
    }),
  );
}

/** Whether it has seen this size and still has no reading. Until it has seen it, its first readings may be on their way. */
function hasNoMetrics(autoscaler: HorizontalPodAutoscaler, replicas: number): boolean {
  return readingsOf(autoscaler).length === 0 && autoscaler.status?.currentReplicas === replicas;
}

/** The replicas that the workload would have if the autoscaler counted only one side, as far as that can be told. */
export function nextBaseline(autoscaler: HorizontalPodAutoscaler, replicas: number, baseline = 0): number {
  const readings = readingsOf(autoscaler);
  // It writes its status after it has scaled, so until then the readings are those behind the size before.
  const aboveTarget = autoscaler.status?.desiredReplicas === replicas && readings.some(({ ratio }) => ratio > 1);
  if (baseline === 0 || hasNoMetrics(autoscaler, replicas) || aboveTarget) return replicas;
  return Math.min(replicas, Math.max(baseline, autoscaler.spec.minReplicas ?? 1));
}

/** The pods that all of the traffic needs. An idle side lowers the ratio, so a shared load can grow below its target. */
export function podsForLoad(
  autoscaler: HorizontalPodAutoscaler,
  replicas: number,
  baseline: number,
  ready: number,
): number {
  const readings = readingsOf(autoscaler);
  const allShared = readings.length > 0 && readings.every(({ shared }) => shared);
  if (allShared || hasNoMetrics(autoscaler, replicas)) return replicas;
  const loads = readings.filter(({ shared }) => shared).map(({ ratio }) => Math.ceil(ratio * ready));
  return Math.min(replicas, Math.max(baseline, ...loads));
}
