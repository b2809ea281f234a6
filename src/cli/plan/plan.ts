import { resourceId } from '../../core/objects/object.js';
import { policiesOf } from '../../core/policy/in-force.js';
import { providerFor } from '../../core/traffic/registry.js';
import { routeRefs } from '../../core/traffic/route-refs.js';
import { assumedGateways } from './assumed-gateways.js';
import { risksOf } from './risks.js';
import { withLua } from './scripts.js';
import { clientsOfServices } from './service-clients.js';
import { simulate } from './simulation.js';
import { gracePeriodOf, routeOwners, type Subject } from './subjects.js';
import { seconds, timelineLines } from './timeline.js';

export interface PlanOptions {
  rollback?: boolean;
  podStartSeconds: number;
  /** Defaults to the grace period: the latest proxy that the Rollout allows for. */
  proxyLagSeconds?: number;
}

export interface Plan {
  lines: string[];
  /** Whether the release ended with no request lost. */
  sound: boolean;
}

function describeLoss(subject: Subject, loss: string | undefined): string {
  if (loss) return `Requests are lost, first at ${loss}.`;
  const scripted = routeOwners(subject)
    .flatMap(routeRefs)
    .filter((ref) => providerFor(ref, subject.scripts)?.scripted);
  if (scripted.length === 0) return 'No request is lost.';
  const names = scripted.map(({ resource }) => resource).join(', ');
  return `Requests through ${names} are not followed: a plan cannot know how a proxy reads what a script writes.`;
}

export async function planRelease(subject: Subject, options: PlanOptions): Promise<Plan> {
  const { rollout, workload, routing, scripts, shared, autoscaler, origins = [] } = subject;
  const { rollback = false, podStartSeconds, proxyLagSeconds = gracePeriodOf(subject) ?? 0 } = options;
  const podStartMs = podStartSeconds * 1000;
  const proxyLagMs = proxyLagSeconds * 1000;
  const gateways = assumedGateways(rollout, routing);
  const objects = [workload, ...gateways, ...routing, ...(shared ? [shared] : []), ...clientsOfServices(rollout)];
  const timeline = await withLua((lua) =>
    simulate({ rollout, objects, scripts, rollback, podStartMs, proxyLagMs }, lua),
  );
  const { entries, durationMs, statusWrites, loss, stuck } = timeline;
  const writes = entries.filter(({ kind }) => kind === 'write').length;
  const title = `${rollback ? 'Rollback' : 'Release'} of Rollout ${rollout.metadata.namespace ?? ''}/${rollout.metadata.name}`;
  const lines = [
    `${title}, with pods that start in ${podStartSeconds}s and a proxy that is ${proxyLagSeconds}s late`,
    ...(autoscaler
      ? [
          `It has ${workload.spec.replicas ?? 1} pods throughout; the minimum of ${resourceId(autoscaler, autoscaler.metadata.name)} is ${autoscaler.spec.minReplicas}.`,
        ]
      : []),
    ...origins.map((origin) => `${origin}.`),
    ...(policiesOf(rollout).some(({ spec }) => spec.windows ?? spec.freezes)
      ? ['It is assumed that no window or freeze holds it up.']
      : []),
    ...(gateways.length > 0 ? ['It is assumed that the GatewayClass lists mirrors in status.supportedFeatures.'] : []),
    '',
    ...timelineLines(entries),
    '',
    stuck
      ? `It does not finish: ${stuck.message ?? ''}`
      : `It takes ${seconds(durationMs)} besides approvals, with ${writes} writes and ${statusWrites} more to status.`,
    ...(routing.length > 0 ? [describeLoss(subject, loss)] : []),
    ...risksOf(subject).map((risk) => `Warning: ${risk}.`),
  ];
  return { lines, sound: !stuck && !loss };
}
