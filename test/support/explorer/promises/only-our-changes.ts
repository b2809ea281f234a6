import { isDeepStrictEqual } from 'node:util';
import { ROLLOUTS } from '../../../../src/core/api/rollout.js';
import { TRAFFIC_ROUTINGS } from '../../../../src/core/api/traffic-routing.js';
import { FINALIZER, HOLD, idOf, isHeld, isLive } from './true-state.js';

/** Kubernetes makes these for a workload or a Service. */
const DERIVED_KINDS = new Set(['ReplicaSet', 'ControllerRevision', 'Pod', 'EndpointSlice']);
/** These belong to the cluster, and not to the user. */
const CLUSTER_KINDS = new Set(['Node', 'Event']);
const OUR_FINALIZERS = /^(progressing\.)?rollouts\.kruise\.io\//;

const annotations = (...keys) => keys.map((key) => `annotations.${key}`);

// The deliberate differences from the twin. Each is a path, and covers what is below it.

/** Adoption labels the workload, so that the webhook selects it. */
const ADOPTION = ['labels.rollouts.kruise.io/workload-type'];
/** Kubernetes numbers a Deployment's templates, and the twin has no controller to do so. */
const NUMBERING = annotations('deployment.kubernetes.io/revision');
/** On a Rollout: the controller's own notes, the commands that it removes once spent, and the abort that it may add. */
const COMMANDS = annotations(
  'rollouts.kruise.io/hash',
  ...['checkpoint', 'approve', 'promote', 'abort'].map((command) => `sluice.dev/${command}`),
);
/** The marks of a hold, which stays after an abort. */
const HOLD_MARKS = [
  'labels.rollouts.kruise.io/stable-revision',
  ...annotations(HOLD, 'rollouts.kruise.io/deployment-strategy', 'sluice.dev/aborted', 'sluice.dev/original'),
];
/** Where the aborted pods cannot be replaced, the stable Service stays pinned to the others. */
const PIN = ['spec.selector.controller-revision-hash', 'annotations.undo.sluice.dev/web', 'labels.sluice.dev/patched'];

/** The fields that a hold takes over. */
function heldFields({ kind, apiVersion, spec }, { canary, blueGreen }) {
  const surge = blueGreen ? ['spec.minReadySeconds', 'spec.progressDeadlineSeconds'] : [];
  const paused = ['spec.paused', ...(spec.revisionHistoryLimit === 0 ? ['spec.revisionHistoryLimit'] : [])];
  if (kind === 'Deployment') return canary?.enableExtraWorkloadForCanary ? paused : [...paused, 'spec.strategy'];
  return kind === 'StatefulSet' || (kind === 'DaemonSet' && apiVersion !== 'apps/v1')
    ? ['spec.updateStrategy.rollingUpdate.partition']
    : ['spec.updateStrategy', ...surge];
}

function comparedPart({ kind, spec, data, metadata: { labels, annotations, finalizers = [], ownerReferences = [] } }) {
  const isOurs = (finalizer) =>
    [ROLLOUTS.kind, TRAFFIC_ROUTINGS.kind].includes(kind) && /^rollouts\.kruise\.io\//.test(finalizer);
  // The garbage collector adds and removes its own.
  const theirs = finalizers.filter((each) => !isOurs(each) && !['foregroundDeletion', 'orphan'].includes(each));
  return { spec, data, labels, annotations, finalizers: theirs, ownerReferences };
}

/** Every path at which two values differ. A map that is absent equals one that is empty. */
function differences(real, twin, path = []) {
  if (real === twin) return [];
  const isMap = (value) => value === undefined || value?.constructor === Object;
  if (isMap(real) && isMap(twin))
    return Object.keys({ ...real, ...twin }).flatMap((key) => differences(real?.[key], twin?.[key], [...path, key]));
  if (Array.isArray(real) && real.length === twin?.length)
    return real.flatMap((each, index) => differences(each, twin[index], [...path, index]));
  return isDeepStrictEqual(real, twin) ? [] : [{ path: path.join('.'), real, twin }];
}

const isReleasing = ({ status }) => status?.position !== undefined && status.phase !== 'Degraded';

/** Promise 4: after any exit, every object of the user's equals what it would be had only the user written it. */
export class OnlyOurChanges {
  /** The pairs that were last found to be alike with no more than the differences that always hold. */
  alike = new Map();

  constructor(run, { state, allowance }, fail) {
    Object.assign(this, { run, state, allowance, fail });
  }

  checkWrite({ write: { verb, type, name }, before, after }) {
    if (verb === 'delete' && !before?.metadata.labels?.['sluice.dev/rollout'] && !this.mayDelete(before))
      this.fail(`${type.kind}/${name.name} was deleted, and is not ours`);
    const others = (object) => (object?.metadata.finalizers ?? []).filter((each) => !OUR_FINALIZERS.test(each)).join();
    // The twin follows an autoscaler, and so would follow such a write too.
    if (
      type.kind === this.run.types.workload.kind &&
      name.name === 'web' &&
      before?.spec.replicas !== after?.spec.replicas
    )
      this.fail('the replicas of the workload were changed');
    if (verb === 'patch' && others(before) !== others(after))
      this.fail(`the finalizers "${others(before)}" became "${others(after)}"`);
    if (type.kind === ROLLOUTS.kind && before && isReleasing(before) && !(after && isReleasing(after)))
      this.compare(false);
  }

  /** Of a held Deployment's history, only what has no pods to run and is not the stable revision. */
  mayDelete(object) {
    const workload = this.run.get('workload');
    if (object.kind !== 'ReplicaSet') return object.kind === 'Pod';
    const stable = object.metadata.labels['pod-template-hash'] === this.run.status?.position?.stableRevision;
    // The workload may have been scaled up since the controller last saw it.
    return isHeld(workload) && !stable && (object.spec.replicas === 0 || this.allowance.wasScaledToZero);
  }

  checkSettled() {
    this.compare(true);
  }

  /** Whether some release has yet to take its exit. One whose finalizer the user took off is never torn down. */
  get midRelease() {
    const { store, latest } = this.state;
    this.state.catchUp();
    const unfinished = (rollout) =>
      isReleasing(rollout) ||
      ['detached', 'checkpoint'].some((key) => rollout.metadata.annotations?.[`sluice.dev/${key}`] !== undefined);
    const last = latest.get('Rollout/web');
    const abandoned = last && !isLive(last) && !last.metadata.finalizers?.includes(FINALIZER) && unfinished(last);
    return abandoned || store.list(ROLLOUTS).some(unfinished);
  }

  /** At the very end of an exit, Kubernetes may still be collecting garbage, and the next release may be on its way. */
  compare(settled) {
    if (this.midRelease) return;
    const { store } = this.state;
    const twin = this.run.twin.store;
    for (const expected of twin.all()) {
      const real = store.get(expected, expected.metadata);
      if (real) this.compareObject(real, expected, settled);
      else if (isLive(expected)) this.fail(`${idOf(expected)} is missing`);
    }
    for (const object of store.all()) {
      if (CLUSTER_KINDS.has(object.kind) || this.run.explainsAbort(object)) continue;
      const derived = DERIVED_KINDS.has(object.kind) && object.metadata.ownerReferences?.length > 0;
      if (!derived && !twin.get(object, object.metadata) && isLive(object)) this.fail(`${idOf(object)} is left behind`);
    }
  }

  compareObject(real, expected, settled) {
    if (this.alike.get(real) === expected) return;
    const covers = (paths) => (each) => paths.some((path) => `${each.path}.`.startsWith(`${path}.`));
    const always = real.kind === ROLLOUTS.kind ? COMMANDS : real.kind === this.run.types.workload.kind ? ADOPTION : [];
    const found = differences(comparedPart(real), comparedPart(expected)).filter(
      (each) => !covers([...always, ...NUMBERING])(each),
    );
    if (found.length === 0) this.alike.set(real, expected);
    const wrong = found.find((each) => !covers(this.keptOn(real, settled))(each));
    if (!wrong) return;
    const [has, meant] = [wrong.real, wrong.twin].map((value) => JSON.stringify(value) ?? 'nothing');
    this.fail(`${idOf(real)} has ${has} at ${wrong.path}, where the user's own edits give ${meant}`);
  }

  /** What may stay on this object for now. */
  keptOn(object, settled) {
    const { run, allowance } = this;
    const rollout = run.get('rollout');
    const inCharge = rollout !== undefined && isLive(rollout) && !rollout.spec.disabled;
    if (object.kind === 'Service') {
      // An abort can come to its end before the controller has seen the template that takes it back.
      const abort = !settled && run.status?.phase === 'Degraded' ? allowance.lastAbort : allowance.abort;
      const stuck = abort && inCharge && run.tags().includes(abort.tag) && run.types.workload.kind !== 'Deployment';
      return stuck && object === run.get('service') ? PIN : [];
    }
    if (object.kind !== run.types.workload.kind || !isHeld(object)) return [];
    const stays = object === run.get('workload') && (allowance.abort || (run.options.keepHeld && !inCharge));
    // The webhook may have held a newer template while the exit was under way.
    return stays || !settled
      ? [...HOLD_MARKS, ...heldFields(run.twin.store.get(object, object.metadata), run.manifests.rollout.spec.strategy)]
      : [];
  }
}
