import { CANARY } from '../../api/keys.js';
import { strategyOf } from '../../api/rollout.js';
import { styleOf } from '../../api/workload-kinds.js';
import { fault, type Wait } from '../../effects/outcome.js';
import type { Evidence, GatedStep } from '../../grace/gated-step.js';
import { omit, omitWhere } from '../../objects/json.js';
import { SERVICES, type Service } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import { selects } from '../../objects/selector.js';
import { mayBeChanged } from '../route-refs.js';
import { routingPatch } from '../routing-patch.js';
import { canaryPolicies, routesToCanary } from './canary-policies.js';
import { ServiceEndpoints } from './endpoints.js';
import {
  CREATE_CANARY,
  DRAIN_CANARY,
  UNPIN,
  type Narrowing,
  type ServiceSplit,
  type ServiceSplitInput,
} from './service-split.js';
import { LOST_PIN, SELECTOR, stableService } from './stable-service.js';

const PIN_CANARY = { ...CREATE_CANARY, name: 'PinCanaryService' };
const UNPIN_CANARY = { ...UNPIN, name: 'RestoreCanaryService' };

/** A route's canary backend is a copy of its stable one, which names its port by number or by name. */
function missingPort(stable: Service | undefined, canary: Service): string | undefined {
  const lacking = stable?.spec.ports?.find(
    ({ name, port }) => !canary.spec.ports?.some((each) => each.port === port && (each.name === name || !name)),
  );
  return lacking && `${lacking.port}${lacking.name ? ` named ${lacking.name}` : ''}`;
}

/** Two Services of the user's. Each is pinned to one side, and neither is ever created or deleted. */
export function withUsersCanary(input: ServiceSplitInput, name: string): ServiceSplit {
  const { rollout, routing, objects, workload, period } = input;
  const { service: stable, endpoints, ...stableSide } = stableService(input);
  const service = objects.get(SERVICES, name);
  const canary = new ServiceEndpoints(input, name, service);
  const { resource } = canary;
  const patch = service && routingPatch(input, SERVICES, service, [SELECTOR]);
  const selector = service?.spec.selector;
  const unpinned = selector && omit(selector, workload.hashLabel, CANARY);
  const hasPin = Object.keys(selector ?? {}).length > Object.keys(unpinned ?? {}).length;
  // Our pin is known by its record or, if someone removed that, by status.
  const pinned = patch?.recorded === true || (hasPin && mayBeChanged(rollout, resource));
  const authored = pinned ? unpinned : selector;
  const canaryLabels = pinned ? (selector ?? {}) : undefined;
  const isUsers = (key: string): boolean => key !== workload.hashLabel && key !== CANARY;
  const narrowed = (narrow: Narrowing): Labels => ({ ...authored, ...omitWhere(narrow({}), isUsers) });
  const lacksEndpoints = (narrow: Narrowing, needed: number): Wait | undefined =>
    canary.lacking(narrowed(narrow), needed);
  const step = {
    resource,
    period,
    lostRecord: pinned && !patch?.details ? LOST_PIN : undefined,
    otherManager: patch?.otherManager(),
    evidence: (): Evidence => canary.followSelector(),
  };

  function problem(podLabels: Labels | undefined): Wait | undefined {
    const other = patch?.others[0]?.rollout;
    if (!service) return fault('ServiceMissing', resource, `${resource} does not exist`);
    if (other)
      return fault(
        'ServiceTaken',
        resource,
        `${resource} is pinned by Rollout ${other}; if that is gone, run "sluice cleanup"`,
      );
    const added = styleOf(rollout) === 'canary' ? strategyOf(rollout).patchPodTemplateMetadata?.labels : undefined;
    if (Object.keys(authored ?? {}).length > 0 && selects(authored ?? {}, { ...podLabels, ...added })) return undefined;
    return fault('ServiceSelector', resource, `the spec.selector of ${resource} does not select the new pods`);
  }

  function unfit(): Wait | undefined {
    const port = service && routesToCanary(input) ? missingPort(stable, service) : undefined;
    return port
      ? fault('RouteUnfit', resource, `${resource} lacks the port ${port}, which ${endpoints.resource} has`)
      : policies.unfit();
  }

  /** With no selector, the Service has endpoints that someone else keeps. */
  function pinTo(value: Labels): GatedStep['needs'] {
    return authored ? patch?.set([{ path: SELECTOR, value }]) : undefined;
  }

  const sides = { namespace: rollout.metadata.namespace, stable: routing.service, canary: name };
  const policies = canaryPolicies(input, sides);
  return {
    ...stableSide,
    warnings: policies.warnings,
    unfit,
    sides,
    stableResource: endpoints.resource,
    canaryResource: resource,
    patches: [...stableSide.patches, ...(patch ? [patch] : [])],
    canaryLabels,
    get serves() {
      return canaryLabels !== undefined && !canary.lacking(canaryLabels, 1);
    },
    problem: (podLabels) => stableSide.problem(podLabels) ?? problem(podLabels),
    excludes: stableSide.takes,
    lacksEndpoints,
    createCanary(narrow) {
      const evidence = (): Evidence => lacksEndpoints(narrow, 1) ?? canary.followSelector();
      return service ? [{ ...step, ...PIN_CANARY, needs: pinTo(narrowed(narrow)), evidence }] : [];
    },
    drainCanary(revision) {
      // One that selects only the canary's own labels would be emptied either way.
      if (!authored || !selects(authored, workload.labels)) return [];
      return [{ ...step, ...DRAIN_CANARY, needs: pinTo({ ...authored, [workload.hashLabel]: revision }) }];
    },
    removeCanary: () => [{ ...step, ...UNPIN_CANARY, needs: patch?.undo([{ path: SELECTOR, value: authored }]) }],
  };
}
