import { expect } from 'chai';
import { omit, omitWhere, sameJson } from '../../src/core/objects/json.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { PODS } from '../../src/core/objects/kinds.js';
import { passingExternal } from '../../src/simulator/external.js';
import { numberFrom, SEED } from '../support/explorer/seed.js';
import { TestSimulator } from '../support/explorer/simulator/simulator.js';
import {
  exitOf,
  expectAtRest,
  expectHistory,
  expectNothingLeft,
  finalImages,
  imageOf,
  isOutOfService,
  positionOf,
  rolloutIn,
  staysHeld,
  titleOf,
  workloadIn,
} from '../support/in-flight/expectations.js';
import { scriptResult, SCRIPTS } from '../support/in-flight/external.js';
import { readSnapshots } from '../support/in-flight/recordings.js';
import { loadSnapshot } from '../support/in-flight/simulated.js';

const SNAPSHOTS = readSnapshots();
const STRIDE = process.env.UPGRADE === 'all' ? 1 : 3;
const GRACE_MS = 2000;
const PROXY_LAG_MS = 1500;
const DOWNTIME_MS = 100;
const MOST_STEPS = 2;
const REACTION_MS = 1000;
/** Less than the progress deadline, so a release that only its deadline would end fails the test. */
const LIMIT_MS = 300_000;

/** Whether a write only hands fields back, labels an object for the webhook, or tells a Deployment of its failure. */
function movesNothing({ type, patch }) {
  const { metadata: { labels, ...metadata } = {}, ...rest } = patch?.body ?? {};
  const fields = [rest, metadata, labels ?? {}].flatMap(Object.keys);
  const allowed = ['resourceVersion', 'managedFields', 'sluice.dev/patched', type.kind === 'Deployment' && 'status'];
  return patch?.type === 'merge' && fields.every((field) => allowed.includes(field));
}

/** Whether a write only gives the canary side what that version left out: its pods' hash, and external-dns's opt-out. */
function bringsUpToDate({ before, after }) {
  const essence = ({ metadata: { labels, annotations }, spec }) => {
    const withoutHash = (selector) =>
      selector?.['sluice.dev/canary'] ? omit(selector, 'pod-template-hash') : selector;
    const subsets = spec?.subsets?.map((each) => ({ ...each, labels: withoutHash(each.labels) }));
    const kept = omitWhere(annotations, (key) =>
      /^external-dns.*\/controller$|^sluice.dev\/origin$|^undo.sluice.dev\/web_canary$/.test(key),
    );
    return [omit(labels, 'sluice.dev/patched'), kept, { ...spec, selector: withoutHash(spec?.selector), subsets }];
  };
  const isCanarySide = ['Service', 'Ingress', 'DestinationRule'].includes(before?.kind) && after !== undefined;
  return isCanarySide && !after.metadata.deletionTimestamp && sameJson(essence(before), essence(after));
}

/** A snapshot in the simulator, with the present controller starting on it. */
class Upgrade {
  losses = new Set();
  errors = [];
  writes = [];
  hookCalls = [];

  constructor(snapshot) {
    this.snapshot = snapshot;
    this.recorded = rolloutIn(snapshot.objects);
    this.name = { namespace: this.recorded.metadata.namespace, name: 'web' };
    const passing = passingExternal(this.recorded);
    this.simulator = new TestSimulator({
      cacheLags: () => 0,
      proxyLags: () => (this.startedAt === undefined ? 0 : PROXY_LAG_MS),
      podStart: () => 300,
      external: { ...passing, answer: (call) => this.answer(call) ?? passing.answer(call) },
      wrap: (cluster) => this.observed(cluster),
      report: () => undefined,
      onRound: () => this.startedAt === undefined || this.noteLosses(),
      onReconciled: (_type, _name, error) => error && this.errors.push(error.message),
    });
    this.store = this.simulator.store;
  }

  answer(call) {
    if (call.kind === 'hook') this.hookCalls.push(call.payload);
    return call.kind === 'script' ? { kind: 'script', result: { value: scriptResult(call.input) } } : undefined;
  }

  observed(cluster) {
    const write = async (request) => {
      const stored = () => this.store.get(request.type, request.name);
      const noted = { ...request, before: stored(), afterMs: this.simulator.clock.elapsed - this.startedAt };
      this.writes.push(noted);
      await cluster.write(request);
      noted.after = stored();
    };
    return Object.assign(Object.create(cluster), { write, scripts: { sources: async () => SCRIPTS.data } });
  }

  noteLosses() {
    for (const { cause } of this.simulator.proxy.deliveries()) if (cause) this.losses.add(cause);
  }

  /** The last that was stored, also once the Rollout has gone. */
  get status() {
    return this.store.changes.findLast(({ object }) => object.kind === ROLLOUTS.kind).object.status;
  }

  /** The controller starts once Kubernetes has made the EndpointSlices, and the proxy has seen them. */
  async start() {
    loadSnapshot(this.simulator, this.snapshot);
    this.simulator.crash(DOWNTIME_MS + 1);
    await this.simulator.run(DOWNTIME_MS);
    this.startedAt = this.simulator.clock.elapsed;
  }

  /** Attaches the Rollout if it is detached, and approves each step that asks for it. */
  async finish() {
    const { simulator, store, name } = this;
    if (this.recorded.metadata.annotations?.['sluice.dev/detached'])
      await simulator.edit(ROLLOUTS, name, ({ metadata }) => delete metadata.annotations['sluice.dev/detached']);
    // The pause before each approval lets the controller take in the one before, or a jump.
    await simulator.run(REACTION_MS);
    this.expectFieldsHandedBack();
    const asksForApproval = () => this.status.waitingFor?.reason === 'Approval';
    for (let approvals = 0; await simulator.run(LIMIT_MS, asksForApproval); approvals++) {
      expect(approvals, 'approvals').to.be.below(MOST_STEPS);
      const key = this.status.blueGreenStatus ? 'blueGreenStatus' : 'canaryStatus';
      const body = { status: { [key]: { currentStepState: 'StepReady' } } };
      store.patch(ROLLOUTS, name, { type: 'merge', subresource: 'status', body });
      await simulator.run(REACTION_MS);
    }
  }

  expectFieldsHandedBack() {
    const recorded = this.store.all().filter(({ metadata }) => metadata.annotations?.['undo.sluice.dev/web']);
    for (const { kind, metadata } of recorded) {
      expect(metadata.labels, kind).to.have.property('sluice.dev/patched');
      expect(metadata.managedFields?.map(({ manager }) => manager) ?? [], kind).not.to.include('sluice');
    }
  }

  async revert() {
    const stable = workloadIn(this.snapshot.authored);
    await this.simulator.edit(stable, this.name, ({ spec }) => (spec.template = stable.spec.template));
    await this.simulator.run(LIMIT_MS);
  }

  /** The new process cannot know how much of a grace period has passed, so it must wait for all of it. */
  expectFullGracePeriod() {
    if (this.recorded.status.waitingFor?.reason !== 'GracePeriod') return;
    // That exit is given up, and another order starts from its top.
    if (exitOf(this.snapshot) === 'ScaledToZero' && staysHeld(this.snapshot)) return;
    // Taking copied annotations off a ReplicaSet moves no pod.
    const acts = ({ type, patch }) =>
      type.kind !== ROLLOUTS.kind && (type.kind !== 'ReplicaSet' || !patch || patch.body.spec);
    const early = this.writes.filter(
      (write) => acts(write) && !movesNothing(write) && !bringsUpToDate(write) && write.afterMs < GRACE_MS,
    );
    expect(
      early.map(({ verb, type }) => `${verb} ${type.kind}`),
      'writes within the grace period',
    ).to.deep.equal([]);
  }

  /** A call that was under way is repeated with its key, one that succeeded is not, and no Cleanup hook is forgotten. */
  expectHooksCalledOnce() {
    const { status, spec } = this.recorded;
    const keys = this.hookCalls.map(({ idempotencyKey }) => idempotencyKey);
    for (const { name, key, state } of status.hooks ?? [])
      expect(keys.includes(key), `a call of ${name}`).to.equal(state === 'Calling');
    const { hooks } = spec.strategy.canary ?? spec.strategy.blueGreen;
    const owed = status.position.superseded ? ['Superseded', 'Promoted'] : hooks ? ['Promoted'] : [];
    const cleanups = this.hookCalls.filter(({ when }) => when === 'Cleanup');
    expect(
      cleanups.map(({ outcome }) => outcome),
      'Cleanup hooks',
    ).to.deep.equal(owed);
  }
}

function styleOf({ authored }) {
  const { workloadRef, strategy } = rolloutIn(authored).spec;
  if (workloadRef.kind !== 'Deployment') return workloadRef.kind;
  return strategy.blueGreen ? 'blue-green' : strategy.canary.enableExtraWorkloadForCanary ? 'canary' : 'partition';
}

describe(`a release that an earlier version left in flight, in the simulator, with SEED=${SEED}`, () => {
  for (const story of new Set(SNAPSHOTS.map(({ story }) => story))) {
    const offset = numberFrom(`${SEED} ${story}`);
    const all = SNAPSHOTS.filter((snapshot) => snapshot.story === story);
    const snapshots = all.filter((_, index) => (index + offset) % Math.min(STRIDE, all.length) === 0);
    it(`is finished from ${snapshots.length} of the ${all.length} snapshots of ${story}`, async () => {
      for (const snapshot of snapshots) {
        const upgrade = new Upgrade(snapshot);
        try {
          await upgrade.start();
          await upgrade.finish();
          expect(upgrade.errors, 'errors').to.deep.equal([]);
          expectHistory(snapshot, upgrade.status);
          upgrade.expectFullGracePeriod();
          upgrade.expectHooksCalledOnce();
          const exit = exitOf(snapshot);
          expect(upgrade.store.list(ROLLOUTS), 'Rollouts').to.have.length(exit === 'Deleted' ? 0 : 1);
          if (staysHeld(snapshot)) {
            expectAtRest(snapshot, upgrade.status);
            await upgrade.revert();
          }
          expectNothingLeft(snapshot, upgrade.store.all());
          expect(upgrade.store.list(PODS).map(imageOf), 'pods').to.deep.equal(finalImages(snapshot));
          if (!isOutOfService(snapshot)) expect([...upgrade.losses], 'lost requests').to.deep.equal([]);
        } catch (error) {
          error.message = `${titleOf(snapshot)}: ${error.message}\nStatus says: ${upgrade.status?.message}`;
          throw error;
        }
      }
    });
  }
});

describe('the recordings of 0654f4a', () => {
  const snapshots = SNAPSHOTS.filter(({ story }) => story.startsWith('0654f4a/'));
  const STATES = [
    'Initializing',
    'BeforeStepUpgrade',
    'StepUpgrade',
    'StepTrafficRouting',
    'StepMetricsAnalysis',
    'StepPaused',
    'StepReady',
  ];
  const EXITS = [
    'Success',
    'Rollback',
    'Abort',
    'Restart',
    'Deleted',
    'Disabled',
    'Bypassed',
    'ScaledToZero',
    'WorkloadDeleted',
    'Unheld',
    'Leftovers',
  ];
  const isHeld = ({ objects }) =>
    'rollouts.kruise.io/in-progressing' in (workloadIn(objects).metadata.annotations ?? {});
  const has = (snapshot, kind, test) => snapshot.objects.some((object) => object.kind === kind && test(object));
  const isChanged = ({ metadata }) => metadata.annotations?.['undo.sluice.dev/web'];

  const IN_EACH_STYLE = {
    ...Object.fromEntries(STATES.map((name) => [name, ({ state, exit }) => !exit && state === name])),
    ...Object.fromEntries(EXITS.map((name) => [name, ({ exit }) => exit === name])),
    'Success while held': ({ exit }, snapshot) => exit === 'Success' && isHeld(snapshot),
    'Success once resumed': ({ exit }, snapshot) => exit === 'Success' && !isHeld(snapshot),
    'Abort under way': ({ exit, ended }) => exit === 'Abort' && !ended,
    'Abort ended': ({ ended }) => ended,
    'Cleanup hooks owed': ({ superseded }) => superseded,
    'a weight': ({ traffic }) => traffic?.weight,
    'a match': ({ traffic }) => traffic?.matches,
  };
  const IN_ANY_STYLE = {
    'a rollback in batches': ({ spared }) => spared,
    'a jump back': ({ peak }) => peak,
    'a TrafficRouting': ({ sharedRoute }) => sharedRoute,
    'a checkpoint': (_, snapshot) =>
      has(snapshot, 'Rollout', ({ metadata }) => metadata.annotations?.['sluice.dev/checkpoint']),
    'a canary Ingress': (_, snapshot) =>
      has(snapshot, 'Ingress', ({ metadata }) => metadata.labels?.['sluice.dev/rollout']),
    "Istio's undo notes": (_, snapshot) =>
      ['VirtualService', 'DestinationRule'].every((kind) => has(snapshot, kind, isChanged)),
    "a script's undo note": (_, snapshot) =>
      has(snapshot, 'HTTPRoute', (route) => isChanged(route)?.includes('"changes"')),
  };
  const missing = (cases, among) =>
    Object.keys(cases).filter((name) => !among.some((snapshot) => cases[name](positionOf(snapshot), snapshot)));

  for (const style of ['canary', 'partition', 'blue-green', 'StatefulSet', 'DaemonSet']) {
    it(`cover every state and exit in ${style} style`, () => {
      const ofStyle = snapshots.filter((snapshot) => styleOf(snapshot) === style);
      // A DaemonSet has no number of replicas.
      expect(missing(IN_EACH_STYLE, ofStyle)).to.deep.equal(style === 'DaemonSet' ? ['ScaledToZero'] : []);
    });
  }

  it('cover each other kind of stored state', () => {
    expect(missing(IN_ANY_STYLE, snapshots)).to.deep.equal([]);
  });
});
