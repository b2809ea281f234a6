import type { CheckStatus } from '../api/analysis.js';
import { nonEmpty } from '../objects/json.js';
import type { ContainerStatus, Pod } from '../objects/kinds.js';
import { isOlderThan } from '../objects/pods.js';
import { cutAt } from '../objects/text.js';
import type { PodCheck } from './checks.js';
import { digestOf } from './plan.js';

const MAX_MESSAGE_LENGTH = 300;
/** Status must stay small. A container that is left out counts no more than its last restart. */
const MAX_REMEMBERED = 100;

const CANNOT_START = [
  'InvalidImageName',
  'ErrImageNeverPull',
  'ImagePullBackOff',
  'CreateContainerConfigError',
  'CreateContainerError',
];
/** With any other message, a first failed pull may be the registry's hiccup. */
const NO_SUCH_IMAGE = /not found|manifest unknown|denied|unauthorized|forbidden/i;

export interface NewPods {
  pods: Pod[];
  /** When the release began. */
  startedAt: string;
  /** Whether a pod can get the new revision by a restart of its containers. */
  updatedInPlace: boolean;
}

interface Container {
  id: string;
  status: ContainerStatus;
  /** Its restarts before this release, if its pod is older than that. */
  earlier: number | undefined;
  restarts: number;
}

/** The kubelet tells only of a container's last end, so the count from before the release must be remembered. */
function restartsBefore(status: ContainerStatus, remembered: number | undefined, release: NewPods): number {
  const { restartCount = 0, lastState } = status;
  // The end of the old revision's container is the update itself.
  const last = lastState?.terminated?.[release.updatedInPlace ? 'startedAt' : 'finishedAt'];
  if (typeof last !== 'string') return Math.min(remembered ?? restartCount, restartCount);
  const during = Date.parse(last) >= Date.parse(release.startedAt);
  return during ? (remembered ?? Math.max(0, restartCount - 1)) : restartCount;
}

function containersOf(pod: Pod, release: NewPods, remembered: ReadonlyMap<string, number>): Container[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].map((status) => {
    const id = `${pod.metadata.uid ?? ''}/${status.name}`;
    const isOlder = remembered.has(id) || isOlderThan(pod, release.startedAt);
    const earlier = isOlder ? restartsBefore(status, remembered.get(id), release) : undefined;
    return { id, status, earlier, restarts: Math.max(0, (status.restartCount ?? 0) - (earlier ?? 0)) };
  });
}

function cannotStart({ metadata }: Pod, containers: Container[]): string | undefined {
  for (const { name, state } of containers.map(({ status }) => status)) {
    const { reason = '', message } = state?.waiting ?? {};
    if (!CANNOT_START.includes(reason) && !(reason === 'ErrImagePull' && NO_SUCH_IMAGE.test(message ?? ''))) continue;
    const detail = message ? `: ${cutAt(MAX_MESSAGE_LENGTH, message)}` : '';
    return `container ${name} of pod ${metadata.name} cannot start: ${reason}${detail}`;
  }
  return undefined;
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

/** Every other check has a query. */
export function isOfPods({ query }: CheckStatus): boolean {
  return query === '';
}

/** The check's status, from the new pods as they are now. A failure stands, even if its pod has gone since. */
export function judgePods(check: PodCheck, before: CheckStatus | undefined, release: NewPods): CheckStatus {
  if (before?.verdict === 'Failed') return before;
  const { name, dryRun, maxRestarts } = check;
  const status = {
    name,
    dryRun,
    digest: digestOf(check),
    query: '',
    threshold: { max: maxRestarts },
    passes: 0,
    failures: 0,
  };
  const remembered = new Map(before?.earlierRestarts?.map(({ container, count }) => [container, count]));
  const pods = release.pods.map((pod) => {
    const containers = containersOf(pod, release, remembered);
    return { pod, containers, total: containers.reduce((sum, { restarts }) => sum + restarts, 0) };
  });
  const [worst] = pods.toSorted((a, b) => b.total - a.total);
  if (!worst) return { ...status, verdict: 'Pending', message: 'there is no new pod yet' };
  const { pod, containers, total: value } = worst;
  const restarts = value > 0 ? describeRestarts(pod, containers, value, maxRestarts) : 'no new pod has restarted';
  const failure =
    value > maxRestarts ? restarts : pods.map((each) => cannotStart(each.pod, each.containers)).find(Boolean);
  if (failure) return { ...status, value, verdict: 'Failed', measurement: 'Fail', failures: 1, message: failure };
  const earlier = pods
    .flatMap((each) => each.containers)
    .toSorted((a, b) => b.restarts - a.restarts)
    .flatMap(({ id, earlier: count }) => (count === undefined ? [] : { container: id, count }));
  const earlierRestarts = nonEmpty(earlier.slice(0, MAX_REMEMBERED));
  return { ...status, value, verdict: 'Passed', measurement: 'Pass', message: restarts, earlierRestarts };
}
