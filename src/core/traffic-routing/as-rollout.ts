import type { Rollout } from '../api/rollout.js';
import type { TrafficRouting } from '../api/traffic-routing.js';

/** The name under which a TrafficRouting's changes are recorded, apart from those of a Rollout with its name. */
export function patchOwnerName(name: string): string {
  return `trafficrouting.${name}`;
}

/** What the providers are given in place of a Rollout. After an edit, it names the routes that were changed before. */
export function asRollout(object: TrafficRouting): Rollout {
  const { metadata, spec, status } = object;
  return {
    ...object,
    standsFor: object,
    metadata: { namespace: metadata.namespace, name: patchOwnerName(metadata.name) },
    spec: {
      disabled: false,
      workloadRef: { apiVersion: '', kind: '', name: '' },
      strategy: { canary: { trafficRoutings: status?.applied ?? spec.objectRef, disableGenerateCanaryService: true } },
    },
    status: { currentStepIndex: 0, currentStepState: '', graceExpectations: status?.graceExpectations },
  };
}
