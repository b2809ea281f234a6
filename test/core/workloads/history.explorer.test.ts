import { expect } from 'chai';
import { omit, omitWhere } from '../../../src/core/objects/json.js';
import { DEPLOYMENTS, REPLICA_SETS } from '../../../src/core/objects/kinds.js';
import { repeatedScenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';

const ONE_POD = [{ replicas: 1, traffic: '20%' }];
const BYPASS = 'sluice.dev/bypass';

const withLimit =
  (limit) =>
  ({ deployment }) =>
    (deployment.spec.revisionHistoryLimit = limit);
const optionsFor = (style, more) => ({
  style,
  replicas: 4,
  replacesPods: style === 'partition',
  steps: ONE_POD,
  ...more,
});
const replicaSetOf = (run, tag) =>
  run.store.controlledBy(run.get('workload'), REPLICA_SETS).find(({ spec }) => tagOf(spec.template) === tag);

async function release(run, tag) {
  await run.reachPause(tag, 1);
  run.approve();
  await run.expectEnd(tag);
}

/** `kubectl rollout undo` replaces the Deployment's annotations with those of the ReplicaSet. */
async function undoTo(run, tag) {
  const { metadata, spec } = replicaSetOf(run, tag);
  await run.tamper(DEPLOYMENTS, run.name, (draft) => {
    draft.metadata.annotations = omitWhere(metadata.annotations, (key) => key.startsWith('deployment.kubernetes.io/'));
    draft.spec.template.spec = spec.template.spec;
  });
  await run.deploy(tag);
}

describe("explorer: a Deployment's history", () => {
  for (const style of ['canary', 'partition', 'blueGreen']) {
    for (const tag of ['v2', 'v3']) {
      repeatedScenario(
        `${style}: after a return to v1, a release of ${tag} wakes from 0 on v1`,
        optionsFor(style),
        async (run) => {
          await release(run, 'v2');
          await release(run, 'v1');
          // It was promoted once, and is no longer allowed more than a step.
          run.promises.allowance.permits.set('v2', 1);
          await run.reachPause(tag, 1);
          run.exploreFromHere();
          run.scale(0);
          await run.rest();
          run.scale(4);
          await run.rest();
          expect([run.pods(tag).length, run.pods('v1').length]).to.deep.equal([1, style === 'partition' ? 3 : 4]);
        },
      );
    }

    repeatedScenario(
      `${style}: with no history, the stable revision wakes from 0, and the limit is back afterwards`,
      optionsFor(style, { edit: withLimit(0) }),
      async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        await run.reapply('workload');
        run.scale(0);
        await run.rest();
        run.scale(4);
        await run.pausedAt(1);
        run.approve();
        await run.expectEnd('v2');
      },
    );

    repeatedScenario(
      `${style}: a bypass that was removed does not come back with kubectl rollout undo`,
      optionsFor(style),
      async (run) => {
        await run.edit(
          'workload',
          ({ metadata }) => (metadata.annotations = { ...metadata.annotations, [BYPASS]: 'true' }),
        );
        await run.rest();
        expect(replicaSetOf(run, 'v1').metadata.annotations).to.have.property(BYPASS);
        await run.edit('workload', ({ metadata }) => delete metadata.annotations[BYPASS]);
        await release(run, 'v2');
        await undoTo(run, 'v1');
        await run.pausedAt(1);
        expect(run.pods('v1')).to.have.length(1);
      },
    );

    repeatedScenario(
      `${style}: no ReplicaSet keeps the marks of a hold, even once the Rollout is deleted`,
      optionsFor(style),
      async (run) => {
        await run.reachPause('v2', 1);
        await run.deploy('v1');
        await run.reachPause('v3', 1);
        run.exploreFromHere();
        run.delete('rollout');
        await run.expectEnd('v3');
        const keys = run.store.list(REPLICA_SETS).flatMap(({ metadata }) => Object.keys(metadata.annotations));
        expect(keys.filter((key) => !key.startsWith('deployment.kubernetes.io/'))).to.deep.equal([]);
      },
    );
  }

  for (const limit of [0, 1]) {
    const options = optionsFor('partition', { steps: [{ replicas: 1 }, { replicas: 4 }], edit: withLimit(limit) });
    repeatedScenario(
      `with a limit of ${limit}, an abort brings back the stable revision that a step has emptied`,
      options,
      async (run) => {
        await run.reachPause('v2', 1);
        await run.reachPause('v3', 2);
        await run.rest();
        run.exploreFromHere();
        await run.abort();
        await run.expectEnd('v1', { held: true });
        expect(run.status.history.map(({ images }) => images)).to.deep.equal([['web:v3'], ['web:v2']]);
      },
    );
  }

  repeatedScenario(
    'status follows the canary through a restart of every Deployment',
    optionsFor('canary'),
    async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      const { metadata } = run.store.list(DEPLOYMENTS).find(({ spec }) => !spec.paused);
      for (const restartedAt of ['1', '2', '3']) {
        await run.tamper(DEPLOYMENTS, metadata, ({ spec }) => (spec.template.metadata.annotations = { restartedAt }));
        // Kubernetes starts the restarted pod before it stops the other.
        run.promises.expectExposure(5000);
        await run.rest();
        expect(run.pods('v2').map((pod) => pod.metadata.labels['pod-template-hash'])).to.deep.equal([
          run.subStatus.podTemplateHash,
        ]);
      }
    },
  );
});

describe('explorer: a bypass with the mark of the hold removed', () => {
  for (const style of ['partition', 'statefulSet', 'daemonSet']) {
    repeatedScenario(`${style}: the held fields go back`, optionsFor(style, { replacesPods: true }), async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      run.promises.permitAll();
      await run.edit(
        'workload',
        ({ metadata }) => (metadata.annotations = { ...metadata.annotations, [BYPASS]: 'true' }),
      );
      const workload = run.get('workload');
      const annotations = omit(workload.metadata.annotations, 'rollouts.kruise.io/in-progressing');
      run.simulator.store.update({ ...workload, metadata: { ...workload.metadata, annotations } });
      await run.expectEnd('v2');
    });
  }
});
