import { DateTime } from 'luxon';
import { setTimeout as sleep } from 'node:timers/promises';
import { evictionRequest, evictionVerdict } from '../../core/api/eviction.js';
import type { Rollout } from '../../core/api/rollout.js';
import { isPodOf } from '../../core/api/workload-kinds.js';
import { unlessCode } from '../../core/objects/api-error.js';
import { PODS, type Pod } from '../../core/objects/kinds.js';
import { readPath } from '../../core/objects/paths.js';
import { splittingRollouts } from '../../core/reconcile/admit.js';
import type { Cache } from '../../core/reconcile/ports.js';
import { KubeClient } from '../../kube/client.js';
import type { AdmissionResponse, Handler } from './review.js';

/** The leader answers within milliseconds, and some clients try an eviction only once. */
const LOOK_AGAIN_MS = [20, 40, 80, 160, 320, 640];

const UNANSWERED = 'the controller is checking that its requests can be served without this pod';

/** The answer of a PodDisruptionBudget, so that every client that drains nodes tries again. */
function notYet({ metadata }: Rollout, cause: string): AdmissionResponse {
  const message = `Rollout ${metadata.name} is in a release, and ${cause}`;
  return { allowed: false, status: { code: 429, reason: 'TooManyRequests', message } };
}

/** Puts off an eviction that would leave one side of a release short of pods. A standby's cache may lack the pod. */
export function evictionHandler(cache: Cache, client: KubeClient): Handler {
  return async ({ namespace, name = '', object, dryRun }) => {
    const rollouts = splittingRollouts(cache, namespace);
    const isDryRun = dryRun === true || readPath(object, 'deleteOptions.dryRun') !== undefined;
    const read = (): Promise<Pod | undefined> => client.get(PODS, { namespace, name });
    const pod = rollouts.length > 0 && !isDryRun ? await read() : undefined;
    const rollout = pod && rollouts.find((each) => isPodOf(each, pod));
    if (!pod || !rollout) return { allowed: true };
    let verdict = evictionVerdict(pod, DateTime.now());
    if (verdict.kind === 'unrequested') {
      await unlessCode(404, client.patch(PODS, pod.metadata, evictionRequest(pod, DateTime.now())));
      for (const ms of LOOK_AGAIN_MS) {
        await sleep(ms);
        const latest = await read();
        verdict = latest ? evictionVerdict(latest, DateTime.now()) : { kind: 'allowed' };
        if (verdict.kind !== 'unanswered') break;
      }
    }
    if (verdict.kind === 'allowed') return { allowed: true };
    return notYet(rollout, verdict.kind === 'refused' ? verdict.refusal : UNANSWERED);
  };
}
