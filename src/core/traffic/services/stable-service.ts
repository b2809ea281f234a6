import type { Duration } from 'luxon';
import { fault, type Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { omit } from '../../objects/json.js';
import { SERVICES } from '../../objects/kinds.js';
import { resourceId } from '../../objects/names.js';
import type { Labels } from '../../objects/object.js';
import { selects } from '../../objects/selector.js';
import type { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { RoutingObjects } from '../provider.js';
import { routingPatch, type PatchOwner } from '../routing-patch.js';
import { selectorEvidence, serviceState, type ServiceState, type WorkloadPods } from './endpoints.js';
import { PIN, UNPIN } from './service-split.js';

const SELECTOR = ['spec', 'selector'];

export interface ServiceSplitInput extends PatchOwner {
  objects: RoutingObjects;
  workload: WorkloadPods;
  period: Duration;
}

/** The user's Service. Pinning it to the stable revision keeps the new pods out of it. */
export class StableService {
  readonly resource: string;
  readonly state: ServiceState;
  private readonly patch: ReversiblePatch | undefined;

  constructor(private readonly input: ServiceSplitInput) {
    const { routing, objects } = input;
    this.resource = resourceId(SERVICES, routing.service);
    this.state = serviceState(objects, objects.get(SERVICES, routing.service));
    this.patch = this.state.service && routingPatch(input, SERVICES, this.state.service, [SELECTOR]);
  }

  get changed(): boolean {
    return this.patch?.recorded ?? false;
  }

  /** Our pin is known by its record or, if someone removed that, by its value. */
  get pinnedTo(): string | undefined {
    const { workload, rollout } = this.input;
    const value = this.state.service?.spec.selector?.[workload.hashLabel];
    return this.changed || value === rollout.status?.position?.stableRevision ? value : undefined;
  }

  get authoredSelector(): Labels | undefined {
    const selector = this.state.service?.spec.selector;
    return this.pinnedTo === undefined ? selector : omit(selector, this.input.workload.hashLabel);
  }

  problem(podLabels: Labels | undefined): Wait | undefined {
    const { resource, authoredSelector = {} } = this;
    const other = this.patch?.others[0]?.rollout;
    if (!this.state.service) return fault('ServiceMissing', resource, `${resource} does not exist`);
    if (other)
      return fault(
        'ServiceTaken',
        resource,
        `${resource} is pinned by Rollout ${other}; if that is gone, run "sluice cleanup"`,
      );
    if (Object.keys(authoredSelector).length === 0)
      return fault('ServiceSelector', resource, `${resource} has no spec.selector`);
    if (selects(authoredSelector, podLabels)) return undefined;
    return fault(
      'ServiceSelector',
      resource,
      `the spec.selector of ${resource} does not select the workload's pod template`,
    );
  }

  pin(revision: string): GatedStep {
    const value = { ...this.authoredSelector, [this.input.workload.hashLabel]: revision };
    return { ...this.step(), ...PIN, needs: this.patch?.set([{ path: SELECTOR, value }]) };
  }

  restore(): GatedStep {
    return {
      ...this.step(),
      ...UNPIN,
      needs: this.patch?.undo([{ path: SELECTOR, value: this.authoredSelector }]),
    };
  }

  private step(): Pick<GatedStep, 'resource' | 'period' | 'otherManager' | 'evidence'> {
    const { period, workload } = this.input;
    return {
      resource: this.resource,
      period,
      otherManager: this.patch?.otherManager(),
      evidence: () => selectorEvidence(this.state, workload),
    };
  }
}
