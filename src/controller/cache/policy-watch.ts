import { ROLLOUT_POLICIES, type RolloutPolicy } from '../../core/api/policy.js';
import { hasCode, messageOf } from '../../core/objects/api-error.js';
import { NAMESPACES } from '../../core/objects/kinds.js';
import { pause } from '../../kube/pause.js';
import type { KubeCluster } from './kube-cluster.js';

/** No event tells of a CRD that is installed later, or of a permission that is granted. */
const LOOK_AGAIN_MS = 2000;

/** Follows RolloutPolicies, and the namespaces that they select by, from when the cluster has their CRD. */
export class PolicyWatch {
  /** Unset until the first look has had an answer. */
  #state: 'absent' | 'watched' | { refusal: string } | undefined;

  constructor(
    private readonly cluster: Pick<KubeCluster, 'watchClusterScoped' | 'all'>,
    private readonly observers: { onChange: () => void; onError: (error: unknown) => void },
  ) {}

  get policies(): RolloutPolicy[] | string {
    if (typeof this.#state === 'object') return this.#state.refusal;
    return this.#state === 'watched' ? this.cluster.all(ROLLOUT_POLICIES) : [];
  }

  /** Resolves once it is known which policies there are, or that the controller may not read them. */
  async start(signal: AbortSignal): Promise<void> {
    await this.#lookUntil(() => this.#state !== undefined, signal);
    void this.#lookUntil(() => this.#state === 'watched', signal);
  }

  /** Looks for the CRD now, unless it has been found. */
  async look(): Promise<void> {
    if (this.#state === 'watched') return;
    const before = this.policies;
    try {
      const served = await this.cluster.watchClusterScoped(ROLLOUT_POLICIES);
      this.#state = served && (await this.cluster.watchClusterScoped(NAMESPACES)) ? 'watched' : 'absent';
    } catch (error) {
      if (hasCode(error, 403))
        this.#state = { refusal: `the controller may not read the policies: ${messageOf(error)}` };
      else this.observers.onError(error);
    }
    const after = this.policies;
    if (before !== after && before.length + after.length > 0) this.observers.onChange();
  }

  async #lookUntil(isDone: () => boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.look();
      if (isDone()) return;
      await pause(LOOK_AGAIN_MS, signal);
    }
  }
}
