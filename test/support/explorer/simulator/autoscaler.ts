import { WORKLOAD_TYPES } from '../../../../src/core/api/workload-kinds.js';
import { copy } from '../../../../src/core/objects/json.js';
import { HORIZONTAL_POD_AUTOSCALERS, PODS } from '../../../../src/core/objects/kinds.js';
import { matchesSelector } from '../../../../src/core/objects/selector.js';
import { stamped } from '../../../../src/simulator/native/conditions.js';
import { recommend } from './resource-metrics.js';

const PERIOD_MS = 15_000;
const DOWN_WINDOW_SECONDS = 300;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** A write to the scale subresource, which no webhook on the workload sees. */
export function scale(store, type, name, replicas) {
  store.patch(type, name, { type: 'merge', body: { spec: { replicas } } });
}

/**
 * The HorizontalPodAutoscaler controller, for Resource metrics. Of `behavior` it knows the stabilisation windows.
 * It skips the rounds in which nothing can have changed, so that the simulator comes to rest.
 */
export class Autoscaler {
  watches = [HORIZONTAL_POD_AUTOSCALERS, PODS, ...WORKLOAD_TYPES];
  due = Infinity;
  /** Gives a pod's use as a percentage of its request, or undefined if it has no metrics. */
  usage;
  /** What each autoscaler's metrics have asked for and when, by its UID. */
  recommendations = new Map();

  constructor(store) {
    this.store = store;
  }

  wake() {
    if (this.due < Infinity || this.store.list(HORIZONTAL_POD_AUTOSCALERS).length === 0) return;
    this.due = PERIOD_MS * (Math.floor(this.store.clock.elapsed / PERIOD_MS) + 1);
  }

  sync() {
    if (this.due > this.store.clock.elapsed) return this.wake();
    this.due = Infinity;
    for (const autoscaler of this.store.listActive(HORIZONTAL_POD_AUTOSCALERS)) this.syncAutoscaler(autoscaler);
  }

  syncAutoscaler(autoscaler) {
    const { store } = this;
    const { metadata, spec, status: before } = autoscaler;
    const conditions = new Map(before?.conditions.map((each) => [each.type, each]));
    const set = (type, holds, reason) =>
      conditions.set(type, stamped(store.clock, autoscaler, { type, status: holds ? 'True' : 'False', reason }));
    const status = { desiredReplicas: 0, ...before };
    const workload = store.get(spec.scaleTargetRef, { namespace: metadata.namespace, name: spec.scaleTargetRef.name });
    set('AbleToScale', workload, workload ? 'SucceededGetScale' : 'FailedGetScale');
    if (workload) {
      const { replicas = 1 } = workload.spec;
      if (!this.recommendations.has(metadata.uid)) this.recommendations.set(metadata.uid, [{ replicas }]);
      const { desired, currentMetrics } = this.decide(autoscaler, workload, set);
      Object.assign(status, {
        currentReplicas: replicas,
        desiredReplicas: desired ?? status.desiredReplicas,
        currentMetrics,
      });
      if (desired !== undefined && desired !== replicas) {
        scale(store, workload, workload.metadata, desired);
        set('AbleToScale', true, 'SucceededRescale');
        status.lastScaleTime = store.clock.timestamp();
      }
    }
    store.setStatus(autoscaler, copy({ ...status, conditions: [...conditions.values()] }));
  }

  /** `desired` is undefined if the metrics do not tell. */
  decide(autoscaler, workload, set) {
    const { minReplicas = 1, maxReplicas, metrics, behavior } = autoscaler.spec;
    const { replicas = 1, selector } = workload.spec;
    if (replicas === 0) {
      set('ScalingActive', false, 'ScalingDisabled');
      return { desired: 0 };
    }
    if (replicas < minReplicas || replicas > maxReplicas) return { desired: clamp(replicas, minReplicas, maxReplicas) };

    const pods = this.store
      .list(PODS)
      .filter(
        ({ metadata }) =>
          metadata.namespace === workload.metadata.namespace && matchesSelector(selector, metadata.labels),
      );
    const results = metrics.map(({ resource }) => recommend(resource, pods, replicas, this.usage));
    const currentMetrics = results.map((result, index) =>
      result
        ? { type: 'Resource', resource: { name: metrics[index].resource.name, current: result.current } }
        : { type: '' },
    );
    const wanted = Math.max(...results.map((result) => result?.replicas ?? 0));
    // While one metric is unknown, the others may only add pods.
    const known = !results.includes(undefined) || wanted >= replicas;
    set('ScalingActive', known, known ? 'ValidMetricFound' : 'FailedGetResourceMetric');
    if (!known) {
      this.record(autoscaler, undefined);
      return { currentMetrics };
    }

    const stable = this.stabilize(autoscaler, replicas, wanted);
    const direction = behavior && wanted >= replicas ? 'Up' : 'Down';
    set('AbleToScale', true, stable === wanted ? 'ReadyForNewScale' : `Scale${direction}Stabilized`);
    if (stable !== wanted) this.wake();
    const upLimit = Math.max(2 * replicas, behavior ? replicas + 4 : 4);
    const desired = clamp(stable, minReplicas, Math.min(maxReplicas, upLimit));
    const limit = desired > stable ? 'TooFewReplicas' : upLimit < maxReplicas ? 'ScaleUpLimit' : 'TooManyReplicas';
    set('ScalingLimited', desired !== stable, desired === stable ? 'DesiredWithinRange' : limit);
    return { desired, currentMetrics };
  }

  /** The last recommendation has no time yet, because it was made again in each round that was skipped. */
  record({ metadata: { uid } }, replicas) {
    const at = this.store.clock.elapsed - PERIOD_MS;
    const earlier = this.recommendations.get(uid).map((each) => ({ at, ...each }));
    this.recommendations.set(uid, replicas === undefined ? earlier : [...earlier, { replicas }]);
    return earlier;
  }

  stabilize(autoscaler, replicas, wanted) {
    const { behavior } = autoscaler.spec;
    const earlier = this.record(autoscaler, wanted);
    const within = (seconds) => [
      wanted,
      ...earlier.filter(({ at }) => at > this.store.clock.elapsed - 1000 * seconds).map((each) => each.replicas),
    ];
    const highest = Math.max(...within(behavior?.scaleDown?.stabilizationWindowSeconds ?? DOWN_WINDOW_SECONDS));
    if (!behavior) return highest;
    return clamp(replicas, Math.min(...within(behavior.scaleUp?.stabilizationWindowSeconds ?? 0)), highest);
  }
}
