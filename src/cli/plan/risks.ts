import { percent, podCount, routingsOf, stepsOf } from '../../core/api/rollout.js';
import { specWarnings } from '../../core/api/validate.js';
import { hasWholeSides } from '../../core/api/whole-sides.js';
import type { WorkloadObject } from '../../core/api/workload-kinds.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import { asWrittenPath } from '../../core/policy/in-force.js';
import { providerWarnings } from '../../core/traffic/validate.js';
import { workloadStyleOf } from '../../core/workloads/registry.js';
import { workloadWarnings } from '../../core/workloads/warnings.js';
import { gracePeriodOf, type Subject } from './subjects.js';

/** How many times its usual load a new pod may get before it is worth a warning. */
const OVERLOAD = 2;

function* podRisks(subject: Subject): Generator<string> {
  const pod = subject.workload.spec.template.spec;
  const grace = gracePeriodOf(subject);
  const preStop = preStopSeconds(pod);
  if (grace === 0)
    yield 'gracePeriodSeconds is 0: Sluice goes on as soon as the gateway reports a change, which can be before it applies it';
  // With no delay at all, the workload's own warning says so.
  const told = preStop === 0 && routingsOf(subject.rollout).length > 0;
  if (grace && preStop !== undefined && preStop < grace && !told && !hasWholeSides(subject.rollout)) {
    yield `gracePeriodSeconds allows for a proxy that is ${grace}s late, but a deleted pod stops serving after ${preStop}s: give it a preStop sleep of at least ${grace}s, and a terminationGracePeriodSeconds above that`;
  }
  if (!pod.containers.some((container) => 'readinessProbe' in container))
    yield 'no container has a readinessProbe, so a pod gets traffic as soon as it starts';
}

function* stepRisks({ rollout, workload }: Subject): Generator<string> {
  const total = workload.spec.replicas ?? 1;
  if (routingsOf(rollout).length === 0) return;
  for (const [index, { mirror, traffic = mirror, replicas, matches }] of stepsOf(rollout).entries()) {
    const pods = podCount(replicas, total);
    const load = ((percent(traffic) ?? 0) / 100) * (total / pods);
    if (load > OVERLOAD && !matches?.length)
      yield `step ${index + 1} sends ${traffic ?? ''} of the traffic to ${pods} of ${total} pods: ${load.toFixed(1)} times their usual load`;
  }
}

export function risksOf(subject: Subject): string[] {
  const { rollout, workload } = subject;
  return [
    ...specWarnings(rollout),
    ...providerWarnings(rollout, subject.scripts),
    ...workloadWarnings(workloadStyleOf(rollout), rollout, workload as WorkloadObject),
    ...podRisks(subject),
    ...stepRisks(subject),
  ].map((risk) => asWrittenPath(rollout, risk));
}
