import type { V1LeaseSpec } from '@kubernetes/client-node';
import { hasCode } from '../core/objects/api-error.js';
import type { KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import type { KubeClient } from './client.js';

type LeaseSpec = Omit<V1LeaseSpec, `${string}Time`> & { acquireTime?: string; renewTime?: string };

interface Lease extends KubeObject {
  spec?: LeaseSpec;
}

export const LEASES: ResourceType<Lease> = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

export interface Candidate {
  lease: ObjectName;
  identity: string;
  leaseSeconds: number;
}

/** One candidate's view of a Lease. Every write is conditional on the version that it last saw. */
export class LeaseLock {
  #lease: Lease | undefined;
  /** When another holder's claim runs out, by our own clock: its `renewTime` comes from a clock that we cannot trust. */
  #takenUntil = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly candidate: Candidate,
  ) {}

  /** Takes or renews the Lease, and resolves to whether that worked. */
  async claim(): Promise<boolean> {
    if (this.#isOurs() && (await this.#write())) return true;
    await this.#read();
    return performance.now() >= this.#takenUntil && this.#write();
  }

  async release(): Promise<void> {
    await this.#read();
    if (this.#isOurs()) await this.#patch({ holderIdentity: '' });
  }

  #isOurs(): boolean {
    return this.#lease?.spec?.holderIdentity === this.candidate.identity;
  }

  async #read(): Promise<void> {
    const before = this.#lease;
    this.#lease = await this.client.get(LEASES, this.candidate.lease);
    // Deleting a Lease does not stop its holder, so the last claim seen still stands.
    if (!this.#lease || this.#lease.metadata.resourceVersion === before?.metadata.resourceVersion) return;
    const { holderIdentity, leaseDurationSeconds = this.candidate.leaseSeconds } = this.#lease.spec ?? {};
    this.#takenUntil = holderIdentity && !this.#isOurs() ? performance.now() + leaseDurationSeconds * 1000 : 0;
  }

  async #write(): Promise<boolean> {
    // The API server parses exactly six decimals.
    const now = new Date().toISOString().replace('Z', '000Z');
    const leaseTransitions = (this.#lease?.spec?.leaseTransitions ?? -1) + 1;
    const spec: LeaseSpec = {
      holderIdentity: this.candidate.identity,
      leaseDurationSeconds: this.candidate.leaseSeconds,
      renewTime: now,
      ...(!this.#isOurs() && { acquireTime: now, leaseTransitions }),
    };
    const { apiVersion, kind } = LEASES;
    try {
      if (this.#lease) await this.#patch(spec);
      else this.#lease = await this.client.create(LEASES, { apiVersion, kind, metadata: this.candidate.lease, spec });
      return true;
    } catch (error) {
      if (hasCode(error, 409) || (this.#lease && hasCode(error, 404))) return false;
      throw error;
    }
  }

  async #patch(spec: LeaseSpec): Promise<void> {
    const body = { metadata: { resourceVersion: this.#lease?.metadata.resourceVersion }, spec };
    this.#lease = await this.client.patch(LEASES, this.candidate.lease, { type: 'merge', body });
  }
}
