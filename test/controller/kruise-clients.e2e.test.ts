import { expect } from 'chai';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ALPHA } from '../../src/core/api/v1alpha1/convert.js';
import { INGRESSES, REPLICA_SETS } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { HEADER, TWO_STEPS } from '../support/sample.js';
import { useSharedCluster } from '../support/scenarios.js';
import { shareRouting } from '../support/traffic-routing.js';

const KRUISE = 'rollouts.kruise.io/';

/** The verdict of the health check built into Argo CD. Like it, this throws if there is no canaryStatus. */
async function argoHealth(app) {
  const { metadata, status } = await app.get('rollout');
  const state = `${status.phase} ${status.canaryStatus.currentStepState}`;
  const verdicts = {
    'Healthy Completed': 'Healthy',
    'Progressing StepPaused': 'Suspended',
    'Disabled StepPaused': 'Degraded',
  };
  return (status.observedGeneration === metadata.generation && verdicts[state]) || 'Progressing';
}

/** The reads and writes of `kubectl-kruise`. */
const kruise = {
  async approve(app) {
    const status = await app.status();
    const key = status.canaryStatus ? 'canaryStatus' : 'blueGreenStatus';
    expect(status[key].currentStepState).to.equal('StepPaused');
    await app.patch('rollout', { status: { [key]: { currentStepState: 'StepReady' } } }, 'status');
  },
  pause: (app, paused) => app.patch('rollout', { spec: { strategy: { paused: paused || null } } }),
  async undoFast(app) {
    const { spec, status } = await app.get('rollout');
    const earlier = spec.strategy.blueGreen.steps.slice(0, status.currentStepIndex - 1);
    const nextStepIndex = earlier.findLastIndex(({ traffic = '0%' }) => traffic === '0%') + 1;
    await app.patch('rollout', { status: { blueGreenStatus: { nextStepIndex } } }, 'status');
  },
  async undo(app) {
    const { metadata, spec } = await app.get('deployment');
    const revision = (set) => Number(set.metadata.annotations['deployment.kubernetes.io/revision']);
    const sets = (await app.list(REPLICA_SETS, '!sluice.dev/canary')).sort((a, b) => revision(b) - revision(a));
    const inCanary =
      spec.paused &&
      metadata.annotations[`${KRUISE}in-progressing`] &&
      !metadata.annotations[`${KRUISE}deployment-strategy`];
    const { template } = sets[inCanary ? 0 : 1].spec;
    delete template.metadata.labels['pod-template-hash'];
    const annotations = Object.fromEntries(
      Object.entries(metadata.annotations).filter(([key]) => key.includes(KRUISE) || key.startsWith('deployment.')),
    );
    const body = [
      { op: 'replace', path: '/spec/template', value: template },
      { op: 'replace', path: '/metadata/annotations', value: annotations },
    ];
    await app.client.patch(app.types.deployment, app.name, { type: 'json', body });
  },
  async describedPods(app) {
    const { canaryStatus, blueGreenStatus } = await app.status();
    const { podTemplateHash, currentStepIndex } = app.manifests.rollout.spec.strategy.blueGreen
      ? blueGreenStatus
      : canaryStatus;
    const hash = app.types.deployment.kind === 'Deployment' ? 'pod-template-hash' : 'controller-revision-hash';
    return (await app.pods(`${hash}=${podTemplateHash},${KRUISE}rollout-batch-id=${currentStepIndex}`)).map(
      ({ spec }) => spec.containers[0].image,
    );
  },
};

describe("Kruise Rollouts' manifests and clients", function () {
  const early = { namespace: 'default', name: 'early' };
  const spec = { objectRef: {}, strategy: { canary: { steps: [{ weight: 5 }] } } };
  const { cluster, scenario } = useSharedCluster(this, {
    objects: [{ apiVersion: ALPHA, kind: ROLLOUTS.kind, metadata: early, spec }],
  });
  const quick = ({ rollout: { spec } }) =>
    ((spec.strategy.canary ?? spec.strategy.blueGreen).trafficRoutings[0].gracePeriodSeconds = 0);
  const unproxied = { proxied: false, preStop: 0, edit: quick };

  for (const style of ['canary', 'partition']) {
    scenario(
      `${style}: pause, approve, resume, describe and undo, as Argo CD sees them`,
      { ...unproxied, style, steps: TWO_STEPS },
      async (app) => {
        expect(await argoHealth(app)).to.equal('Healthy');
        await app.deploy('v2');
        await app.pausedAt(1);
        expect([await argoHealth(app), await kruise.describedPods(app)]).to.deep.equal(['Suspended', ['web:v2']]);
        await kruise.pause(app, true);
        await app.reach('the freeze', ({ waitingFor }) => waitingFor?.reason === 'Paused');
        await kruise.approve(app);
        await kruise.pause(app, false);
        await app.pausedAt(2);
        await kruise.undo(app);
        await app.ended('RolledBack');
        await app.expectClean('v1');
        expect(await argoHealth(app)).to.equal('Healthy');
      },
    );
  }

  it('says what is missing from a v1alpha1 Rollout that was stored before any controller ran', () =>
    until('the message', async () =>
      (await cluster.client.get(ROLLOUTS, early)).status?.message.includes('spec.workloadRef.name: is required'),
    ));

  const preview = [
    { replicas: '100%', matches: [HEADER] },
    { replicas: '100%', traffic: '100%' },
  ];
  scenario(
    'blue-green: approve and undo --fast',
    { ...unproxied, style: 'blueGreen', replicas: 1, steps: preview },
    async (app) => {
      await app.deploy('v2');
      await app.pausedAt(1);
      expect([await argoHealth(app), await kruise.describedPods(app)]).to.deep.equal(['Suspended', ['web:v2']]);
      await kruise.approve(app);
      await app.pausedAt(2);
      await kruise.undoFast(app);
      expect((await app.pausedAt(1)).canaryWeight).to.equal(0);
      await app.delete('deployment');
      await app.reach('Initial', ({ phase }) => phase === 'Initial');
      expect(await argoHealth(app)).to.equal('Progressing');
    },
  );

  const asAlpha = (manifests) => {
    quick(manifests);
    const { workloadRef, strategy } = manifests.rollout.spec;
    const canary = { trafficRoutings: strategy.canary.trafficRoutings, steps: [{ weight: 25, pause: {} }] };
    Object.assign(manifests.rollout, {
      apiVersion: ALPHA,
      spec: { objectRef: { workloadRef }, rolloutID: '1', strategy: { canary } },
    });
  };
  scenario(
    'a v1alpha1 Rollout releases, reads back as written, and can be applied again',
    { ...unproxied, edit: asAlpha },
    async (app) => {
      await app.deploy('v2');
      expect((await app.pausedAt(1)).canaryWeight).to.equal(25);
      expect(await app.pods()).to.have.length(1);
      await app.change('rollout', ({ spec }) => (spec.strategy.canary.steps[0].weight = 30));
      await app.reach(
        'the new weight',
        ({ canaryWeight, currentStepState }) => canaryWeight === 30 && currentStepState === 'StepPaused',
      );
      await kruise.approve(app);
      await app.ended('Promoted');
      const { spec, metadata } = await app.get('rollout');
      expect(spec).to.deep.equal({ ...app.manifests.rollout.spec, disabled: false });
      expect(Object.keys(metadata.annotations)).to.deep.equal([`${KRUISE}hash`]);
      expect((await app.client.get(ROLLOUTS, app.name)).spec.strategy.canary.steps).to.deep.equal([
        { traffic: '30%', replicas: '30%', pause: {} },
      ]);
      const refused = await app
        .change('rollout', ({ spec }) => (spec.strategy.canary.steps[0].weight = 120))
        .catch((error) => error);
      expect(refused.message).to.include('must be a whole percentage');
    },
  );

  scenario(
    'a TrafficRouting is in place for the length of a release',
    { proxied: false, preStop: 0, provider: 'mse', edit: shareRouting },
    async (app) => {
      await app.deploy('v2');
      await app.pausedAt(1);
      const [{ metadata }] = await app.list(INGRESSES, 'sluice.dev/rollout');
      expect(metadata.ownerReferences.map(({ kind, name }) => `${kind}/${name}`)).to.deep.equal([
        'TrafficRouting/web',
        'Ingress/web',
      ]);
      expect((await app.get('shared')).status.phase).to.equal('Progressing');
      expect((await app.sluice('cleanup')).stdout).to.include('Nothing is left behind');
      await app.approve();
      await app.ended('Promoted');
      await app.expectClean('v2');
      await app.delete('shared');
      await app.gone('shared');
    },
  );
});
