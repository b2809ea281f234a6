import { fault, type Wait } from '../../effects/outcome.js';
import { HOLDS, type GatedStep } from '../../grace/gated-step.js';
import type { Ingress } from '../../objects/kinds.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput } from '../provider.js';
import { mayBeChanged } from '../route-refs.js';
import { removeCanaryIngress } from './canary-ingress.js';

/** A route that is missing, which counts as restored, or that cannot be read, which does not. */
export class AbsentRoute implements Provider {
  readonly canaryWeight = 0;

  constructor(
    private readonly input: Pick<ProviderInput, 'rollout' | 'resource' | 'period'>,
    private readonly unreadable: Wait | undefined,
    /** A canary Ingress outlives its original. */
    readonly created: Ingress | undefined,
  ) {}

  get changed(): boolean {
    return this.created !== undefined;
  }

  get feedsCanary(): boolean {
    return this.changed;
  }

  problem(): Wait {
    const { resource } = this.input;
    return this.unreadable ?? fault('RouteMissing', resource, `${resource} does not exist`);
  }

  route(): GatedStep[] {
    const { resource, period } = this.input;
    return [{ ...ROUTE, resource, period, needs: this.problem(), evidence: () => HOLDS }];
  }

  restore(): GatedStep[] {
    const { rollout, resource, period } = this.input;
    if (this.created) return [removeCanaryIngress(this.input, this.created)];
    const needs = mayBeChanged(rollout, resource) ? this.unreadable : undefined;
    return [{ ...RESTORE, resource, period, needs, evidence: () => HOLDS }];
  }
}
