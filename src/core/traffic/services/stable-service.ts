import type { Duration } from 'luxon';
import { CANARY } from '../../api/keys.js';
import { releaseOf } from '../../api/position.js';
import { running } from '../../api/release.js';
import { hasWholeSides } from '../../api/whole-sides.js';
import { fault, type Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { omit } from '../../objects/json.js';
import { SERVICES, type Pod, type Service } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import { isLive } from '../../objects/pods.js';
import { selects } from '../../objects/selector.js';
import { pendingAction } from '../route-refs.js';
import { routingPatch } from '../routing-patch.js';
import { ServiceEndpoints } from './endpoints.js';
import { PIN, SWITCH_TO_PROMOTED, UNPIN, type ServiceSplit, type ServiceSplitInput } from './service-split.js';

export const SELECTOR = ['spec', 'selector'];
export const LOST_PIN = 'spec.selector will be restored, but not which field manager owned it';

interface StableService extends Pick<
  ServiceSplit,
  'patches' | 'pinned' | 'pinnedTo' | 'keepsNewPodsOut' | 'problem' | 'takes' | 'pin' | 'unpin'
> {
  service: Service | undefined;
  endpoints: ServiceEndpoints;
  /** The selector without our pin. */
  authored: Labels | undefined;
}

/** The user's Service. Pinning it to the stable revision keeps the new pods out of it. */
export function stableService(input: ServiceSplitInput): StableService {
  const { rollout, routing, objects, workload, period } = input;
  const service = objects.get(SERVICES, routing.service);
  const endpoints = new ServiceEndpoints(input, routing.service, service);
  const { resource } = endpoints;
  const patch = service && routingPatch(input, SERVICES, service, [SELECTOR]);
  const pinned = patch?.recorded ?? false;
  const selector = service?.spec.selector;
  const hash = selector?.[workload.hashLabel];
  // Our pin is known by its record or, if someone removed that, by its value.
  const { stablePodHash, podHash } = running(releaseOf(rollout)) ?? {};
  const promoted = pendingAction(rollout, resource) === SWITCH_TO_PROMOTED.action;
  const pinnedTo = pinned || promoted || hash === stablePodHash || hash === podHash ? hash : undefined;
  const authored = pinnedTo === undefined ? selector : omit(selector, workload.hashLabel);
  const lostRecord = pinnedTo !== undefined && !patch?.details ? LOST_PIN : undefined;
  const step = {
    resource,
    period,
    lostRecord,
    otherManager: patch?.otherManager(),
    evidence: () => endpoints.followSelector(),
  };

  function problem(podLabels: Labels | undefined): Wait | undefined {
    const other = patch?.others[0]?.rollout;
    if (!service) return fault('ServiceMissing', resource, `${resource} does not exist`);
    if (other) {
      const message = `${resource} is pinned by Rollout ${other}; if that is gone, run "sluice cleanup"`;
      return fault('ServiceTaken', resource, message);
    }
    if (!authored || Object.keys(authored).length === 0)
      return fault('ServiceSelector', resource, `${resource} has no spec.selector`);
    const message = `the spec.selector of ${resource} does not select the workload's pod template`;
    return takes(podLabels) ? undefined : fault('ServiceSelector', resource, message);
  }

  function pin(revision: string): GatedStep[] {
    const value = { ...authored, [workload.hashLabel]: revision };
    return [{ ...step, ...PIN, needs: patch?.set([{ path: SELECTOR, value }]) }];
  }

  /** A load balancer's webhook gives a new pod readiness gates by its own view of the selector, which nothing shows. */
  function keepsNewPodsOut(): boolean {
    const gated = input.registration().toMillis() > 0 || workload.pods.some(({ spec }) => spec.readinessGates?.length);
    return pinned && !gated && endpoints.havePatchedLabel;
  }

  /** The workload's pods that were created under the pin have no readiness gate for this Service. */
  function unpinPeriod(): Duration {
    const registration = input.registration();
    const isUngated = (pod: Pod): boolean => {
      const { labels = {} } = pod.metadata;
      return isLive(pod) && !(CANARY in labels) && labels[workload.hashLabel] !== stablePodHash;
    };
    const isOld = (pod: Pod): boolean => isLive(pod) && pod.metadata.labels?.[workload.hashLabel] === stablePodHash;
    // By the time that the old pods have gone, a switch has registered the new ones.
    if (registration.toMillis() === 0 || (hasWholeSides(rollout) && !workload.pods.some(isOld))) return period;
    return workload.pods.some(isUngated) ? period.plus(registration) : period;
  }

  function unpin(): GatedStep[] {
    return [{ ...step, ...UNPIN, period: unpinPeriod(), needs: patch?.undo([{ path: SELECTOR, value: authored }]) }];
  }

  const takes = (podLabels: Labels | undefined): boolean => authored !== undefined && selects(authored, podLabels);
  const patches = patch ? [patch] : [];
  return { patches, service, endpoints, authored, pinned, pinnedTo, keepsNewPodsOut, problem, takes, pin, unpin };
}
