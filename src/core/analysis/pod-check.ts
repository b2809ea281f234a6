import { DateTime, Duration } from 'luxon';
import type { CheckStatus } from '../api/analysis.js';
import { IN_PLACE_UPDATE } from '../api/keys.js';
import { nonEmpty, parseJson } from '../objects/json.js';
import type { ContainerStatus, Pod } from '../objects/kinds.js';
import { readPath } from '../objects/paths.js';
import { isOlderThan } from '../objects/pods.js';
import type { PodCheck } from './checks.js';
import { digestOf } from './plan.js';
import { startFailure } from './start-failures.js';

/** Status must stay small. A container that is left out counts no more than its last restart. */
const MAX_REMEMBERED = 100;
/** Time for the kubelet's first three tries. */
const PATIENCE = Duration.fromObject({ seconds: 60 });

export interface NewPods {
  pods: Pod[];
  /** When the release began. */
  startedAt: string;
  now: DateTime;
}

interface Container {
  id: string;
  status: ContainerStatus;
  /** Its restarts before this release, if it ran before that. */
  earlier: number | undefined;
  restarts: number;
}

/** When OpenKruise last gave the pod another revision by restarting its containers, in ms since the epoch. */
function updatedAt({ metadata }: Pod): number | undefined {
  const time = readPath(parseJson(metadata.annotations?.[IN_PLACE_UPDATE]), 'updateTimestamp');
  return typeof time === 'string' ? Date.parse(time) || undefined : undefined;
}

/** The kubelet tells only of a container's last end, so the count from before the release must be remembered. */
function restartsBefore(pod: Pod, status: ContainerStatus, remembered: number | undefined, release: NewPods): number {
  const { restartCount = 0, lastState } = status;
  const { startedAt, finishedAt } = lastState?.terminated ?? {};
  if (typeof finishedAt !== 'string') return Math.min(remembered ?? restartCount, restartCount);
  // The end of the old revision's container is the update itself.
  const ofNewRevision = Date.parse(String(startedAt)) > (updatedAt(pod) ?? 0) || updatedAt(pod) === undefined;
  const counts = ofNewRevision && Date.parse(finishedAt) >= Date.parse(release.startedAt);
  return counts ? (remembered ?? Math.max(0, restartCount - 1)) : restartCount;
}

function containersOf(pod: Pod, release: NewPods, remembered: ReadonlyMap<string, number>): Container[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const ranBefore = updatedAt(pod) !== undefined || isOlderThan(pod, release.startedAt);
  return [...initContainerStatuses, ...containerStatuses].map((status) => {
    const id = `${pod.metadata.uid ?? ''}/${status.name}`;
    const earlier =
      ranBefore || remembered.has(id) ? restartsBefore(pod, status, remembered.get(id), release) : undefined;
    return { id, status, earlier, restarts: Math.max(0, (status.restartCount ?? 0) - (earlier ?? 0)) };
  });
}

function times(count: number): string {
  return count === 1 ? 'once' : `${count} times`;
}

function describeRestarts({ metadata }: Pod, containers: Container[], total: number, tolerated: number): string {
  const { name = '', state, lastState } = containers.toSorted((a, b) => b.restarts - a.restarts)[0]?.status ?? {};
  const end = state?.terminated ?? lastState?.terminated;
  const how = end ? `ended with ${end.reason ?? 'Error'}, exit code ${end.exitCode}` : 'restarted';
  return `pod ${metadata.name} restarted ${times(total)}, with ${tolerated} tolerated: container ${name} ${how}`;
}

/** For how much longer a container that cannot start is borne with. */
export function patienceLeft({ stuckSince }: Pick<CheckStatus, 'stuckSince'>, now: DateTime): Duration | undefined {
  return stuckSince === undefined ? undefined : DateTime.fromISO(stuckSince).plus(PATIENCE).diff(now);
}

/** The check's status, from the new pods as they are now. A failure stands, even if its pod has gone since. */
export function judgePods(check: PodCheck, before: CheckStatus | undefined, release: NewPods): CheckStatus {
  if (before?.verdict === 'Failed') return before;
  const { name, dryRun, maxRestarts } = check;
  const counts = { threshold: { max: maxRestarts }, passes: 0, failures: 0 };
  const status = { name, dryRun, ofPods: true, digest: digestOf(check), query: '', ...counts };
  const remembered = new Map(before?.earlierRestarts?.map(({ container, count }) => [container, count]));
  const pods = release.pods.map((pod) => {
    const containers = containersOf(pod, release, remembered);
    return { pod, containers, total: containers.reduce((sum, { restarts }) => sum + restarts, 0) };
  });
  const [worst] = pods.toSorted((a, b) => b.total - a.total);
  if (!worst) return { ...status, verdict: 'Pending', message: 'there is no new pod yet' };
  const { pod, containers, total: value } = worst;
  const restarts = value > 0 ? describeRestarts(pod, containers, value, maxRestarts) : 'no new pod has restarted';
  const stuck = pods.flatMap((each) =>
    each.containers.flatMap((one) => startFailure(each.pod, one.status, updatedAt(each.pod) !== undefined) ?? []),
  );
  // The back-off that follows a failed pull does not always repeat its cause.
  const waits = stuck.length > 0 && (before?.stuckSince !== undefined || stuck.every(({ mayPass }) => mayPass));
  const stuckSince = waits ? (before?.stuckSince ?? release.now.toJSDate().toISOString()) : undefined;
  const borne = (patienceLeft({ stuckSince }, release.now)?.toMillis() ?? 0) > 0;
  const cause = (stuck.find(({ mayPass }) => !mayPass) ?? stuck[0])?.message;
  const failure = value > maxRestarts ? restarts : !borne && cause;
  if (failure) return { ...status, value, verdict: 'Failed', measurement: 'Fail', failures: 1, message: failure };
  const earlier = pods
    .flatMap((each) => each.containers)
    .toSorted((a, b) => b.restarts - a.restarts)
    .flatMap(({ id, earlier: count }) => (count === undefined ? [] : { container: id, count }));
  const records = { stuckSince, earlierRestarts: nonEmpty(earlier.slice(0, MAX_REMEMBERED)) };
  return {
    ...status,
    ...records,
    value,
    verdict: 'Passed',
    measurement: cause ? 'Fail' : 'Pass',
    message: cause ?? restarts,
  };
}

export function isOfPods({ ofPods }: CheckStatus): boolean {
  return ofPods === true;
}
