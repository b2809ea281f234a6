import { expect } from 'chai';

// How a recorded release must end if the user does nothing more than approve its steps.

const OUTCOMES = {
  Success: 'Promoted',
  // A release that still clears away the one before it goes on to its own steps.
  Restart: 'Promoted',
  Rollback: 'RolledBack',
  Abort: 'Aborted',
  Deleted: 'HandedBack',
  Disabled: 'HandedBack',
  Bypassed: 'HandedBack',
  ScaledToZero: 'HandedBack',
  WorkloadDeleted: 'Abandoned',
  Unheld: 'Unheld',
};
const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
/** The user sets the first in some stories, and Kubernetes the others. */
const OTHERS_ANNOTATIONS = [
  'sluice.dev/bypass',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
];

export const rolloutIn = (objects) => objects.find(({ kind }) => kind === 'Rollout');

export const workloadIn = (objects) =>
  objects.find(({ kind, metadata }) => WORKLOAD_KINDS.includes(kind) && metadata.name === 'web');

export const imageOf = ({ spec }) => (spec.template?.spec ?? spec).containers[0].image;

export const positionOf = ({ objects }) => rolloutIn(objects).status.position;

/** The exit that the release has taken, or will take when the controller sees what the user has just done. */
export function exitOf(snapshot) {
  const { metadata, spec, status } = rolloutIn(snapshot.objects);
  if (metadata.deletionTimestamp) return 'Deleted';
  if (spec.disabled) return 'Disabled';
  return metadata.annotations?.['sluice.dev/abort'] ? 'Abort' : (status.position.exit ?? 'Success');
}

/** An aborted release stays held. So does one that the earlier version had yet to hand back for a scaling to 0. */
export function staysHeld(snapshot) {
  const held = 'rollouts.kruise.io/in-progressing' in (workloadIn(snapshot.objects)?.metadata.annotations ?? {});
  return exitOf(snapshot) === 'Abort' || (exitOf(snapshot) === 'ScaledToZero' && held);
}

export function expectAtRest(snapshot, { phase, waitingFor }) {
  expect(exitOf(snapshot) === 'Abort' ? phase : waitingFor.reason).to.equal(
    exitOf(snapshot) === 'Abort' ? 'Degraded' : 'ScaledDown',
  );
}

export function titleOf(snapshot) {
  const { step, state, exit } = positionOf(snapshot);
  return `${snapshot.story}:${snapshot.line}, in ${exit ?? `${state} of step ${step}`}`;
}

/** Whether the user has taken the workload's pods away, so that requests fail whatever Sluice does. */
export function isOutOfService(snapshot) {
  return ['ScaledToZero', 'WorkloadDeleted'].includes(exitOf(snapshot));
}

/** The history has gained the recorded release, and has kept what it had. */
export function expectHistory(snapshot, { history = [] }) {
  const { history: earlier = [], position } = rolloutIn(snapshot.objects).status;
  const { ended, revision, startedAt } = position;
  const exit = exitOf(snapshot);
  const added = ended || exit === 'Leftovers' ? [] : [{ revision, startedAt, outcome: OUTCOMES[exit] }];
  const essentials = ({ revision, startedAt, outcome }) => ({ revision, startedAt, outcome });
  expect(history.map(essentials), 'history').to.deep.equal([...added, ...earlier.map(essentials)]);
}

function userFields({ spec, metadata: { annotations = {} } }) {
  return {
    // The user has changed the first two since, and the API server picks the others.
    spec: { ...spec, template: undefined, replicas: undefined, clusterIP: undefined, clusterIPs: undefined },
    annotations: Object.entries(annotations).filter(([key]) => !OTHERS_ANNOTATIONS.includes(key)),
  };
}

/** Among `objects`, the user's are as the user wrote them, and none is Sluice's. */
export function expectNothingLeft(snapshot, objects) {
  for (const authored of snapshot.authored.filter(({ kind }) => kind !== 'Rollout')) {
    const isSame = ({ kind, metadata }) => kind === authored.kind && metadata.name === authored.metadata.name;
    if (snapshot.objects.some(isSame))
      expect(userFields(objects.find(isSame)), authored.kind).to.deep.equal(userFields(authored));
  }
  const left = objects.filter(({ metadata }) => metadata.labels?.['sluice.dev/rollout']);
  expect(left.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).to.deep.equal([]);
  const members = objects.flatMap(({ metadata }) => metadata.finalizers ?? []);
  expect(members.filter((finalizer) => finalizer.startsWith('progressing.'))).to.deep.equal([]);
}

/** The images of the pods that the workload must have in the end. An aborted release is reverted first. */
export function finalImages(snapshot) {
  const workload = workloadIn(snapshot.objects);
  if (!workload) return [];
  const image = imageOf(exitOf(snapshot) === 'Abort' ? workloadIn(snapshot.authored) : workload);
  return Array(workload.spec.replicas ?? workload.status.desiredNumberScheduled).fill(image);
}
