import { expect } from 'chai';
import { PODS, REPLICA_SETS, SERVICES } from '../../../src/core/objects/kinds.js';
import { isLive, isReady } from '../../../src/core/objects/pods.js';
import { addQuota, drainEveryNode } from '../../support/explorer/actors.js';
import { play, repeatedScenario, scenario, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { TWO_STEPS } from '../../support/sample.js';

const count = (run, tag) => run.tags().filter((each) => each === tag).length;
const withSpec =
  (fields) =>
  ({ deployment }) =>
    Object.assign(deployment.spec, fields);
const inPlace = (style, more) => ({ style, replicas: 4, replacesPods: true, ...more });

describe('explorer: options of workloads', () => {
  for (const style of ['canary', 'partition', 'blueGreen', 'cloneSet']) {
    const options = {
      style,
      replicas: 4,
      replacesPods: !['canary', 'blueGreen'].includes(style),
      steps: [{ replicas: 2, traffic: '50%' }],
    };
    for (const failureThreshold of [0, '50%']) {
      scenario(
        `${style}: with one of two pods broken, a failureThreshold of ${failureThreshold} decides`,
        {
          ...options,
          strategy: { failureThreshold },
          edit: style === 'cloneSet' ? withSpec({ updateStrategy: { maxUnavailable: 2 } }) : undefined,
        },
        async (run) => {
          let first;
          run.isBroken = (pod) => tagOf(pod) === 'v2' && (first ??= pod.metadata.uid) === pod.metadata.uid;
          await run.deploy('v2');
          await run.rest();
          expect([run.status.waitingFor.reason, run.status.canaryWeight]).to.deep.equal(
            failureThreshold ? ['Approval', 50] : ['CanaryPods', 0],
          );
        },
      );
    }

    scenario(
      `${style}: percent and integer steps are compared as pods`,
      {
        ...options,
        strategy: { trafficRoutings: undefined },
        steps: [{ replicas: 2 }, { replicas: '25%' }, { replicas: '75%' }, { replicas: 1 }],
      },
      async (run) => {
        await run.deploy('v2');
        for (const [index, pods] of [2, 2, 3, 3].entries()) {
          await run.pausedAt(index + 1);
          expect(count(run, 'v2')).to.equal(pods);
          run.approve();
        }
        await run.expectEnd('v2');
      },
    );
  }

  for (const [maxSurge, maxUnavailable] of [
    [1, 0],
    [0, 2],
    [3, 1],
  ]) {
    const edit = withSpec({ strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });
    scenario(
      `partition keeps to maxSurge ${maxSurge} and maxUnavailable ${maxUnavailable}`,
      inPlace('partition', { replicas: 8, steps: [{ replicas: 6 }], edit }),
      async (run) => {
        let [most, fewest] = [0, 8];
        run.afterWrite = () => {
          most = Math.max(
            most,
            run.store.list(REPLICA_SETS).reduce((sum, { spec }) => sum + spec.replicas, 0),
          );
          fewest = Math.min(fewest, run.store.list(PODS).filter(isReady).length);
        };
        await run.reachPause('v2', 1);
        // Kubernetes would refill a lone ReplicaSet, so the second starts with one pod even with no surge.
        expect(most).to.equal(8 + Math.max(maxSurge, 1));
        expect(fewest).to.be.at.least(8 - maxUnavailable);
      },
    );
  }

  it('partition is never resumed under our Recreate, whichever write a re-apply and a crash follow', async function () {
    this.timeout(SIMULATION_TIMEOUT_MS);
    const run = (after) =>
      play(
        {
          options: inPlace('partition'),
          script: async (run) => {
            run.afterWrite = async () => {
              if (run.writes.length === after) await run.reapply('workload');
            };
            await run.reachPause('v2', 1);
            run.approve();
            await run.expectEnd('v2');
            const exposed = run.store.changes.filter(
              ({ object: { kind, spec } }) =>
                kind === 'Deployment' && !spec.paused && spec.strategy.type === 'Recreate',
            );
            expect(exposed).to.deep.equal([]);
          },
        },
        { kind: 'crash after', write: after },
      );
    const { writesInScript } = await run(Infinity);
    for (let after = 1; after < writesInScript; after++) await run(after);
  });

  for (const style of ['daemonSet', 'statefulSet']) {
    it(`${style}: a pod counts once it has been ready for minReadySeconds`, () =>
      play({
        options: inPlace(style, { steps: [{ replicas: 3, traffic: '50%' }], edit: withSpec({ minReadySeconds: 30 }) }),
        script: async (run) => {
          const began = run.now;
          await run.deploy('v2');
          await run.until('the third pod', () => count(run, 'v2') === 3);
          expect(run.now - began, 'until the third pod').to.be.within(60_000, 89_000);
          await run.until('the traffic', ({ canaryWeight }) => canaryWeight > 0);
          expect(run.now - began, 'until the traffic').to.be.within(90_000, 120_000);
        },
      }));
  }

  for (const style of ['statefulSet', 'cloneSet', 'blueGreenCloneSet']) {
    it(`${style}: on OnDelete it is not held, and status says so`, () =>
      play({
        options: inPlace(style, { edit: withSpec({ updateStrategy: { type: 'OnDelete' } }) }),
        script: async (run) => {
          await run.deploy('v2');
          await run.expectEnd('v1');
          expect(run.status.message).to.include('has the updateStrategy OnDelete, so its changes are not held');
        },
      }));
  }

  for (const maxUnavailable of [0, '0%', 1]) {
    const updateStrategy = { rollingUpdate: { maxUnavailable, maxSurge: maxUnavailable === 1 ? 0 : 1 } };
    it(`a DaemonSet with maxUnavailable ${maxUnavailable} ${maxUnavailable === 1 ? 'gets no' : 'gets a'} warning`, () =>
      play({
        options: inPlace('daemonSet', { edit: withSpec({ updateStrategy }) }),
        script: async (run) => {
          await run.reachPause('v2', 1);
          const warned = run.reports.filter(({ message }) => message.includes('a step cannot surge'));
          expect(warned).to.have.length(maxUnavailable === 1 ? 0 : 1);
        },
      }));
  }

  repeatedScenario(
    'a promotion for which the canary holds the last place of a quota names it',
    { replicas: 2, steps: [{ replicas: 1, traffic: '20%' }] },
    async (run) => {
      const lift = addQuota(run, 3);
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      run.approve();
      await run.rest();
      expect(run.condition('Stalled').message).to.include('exceeded quota: team');
      lift();
      await run.expectEnd('v2');
    },
  );

  repeatedScenario(
    "a drain of a partition Deployment's only stable pod starts a second one first",
    inPlace('partition', { replicas: 2, steps: [{ replicas: 1, traffic: '20%' }] }),
    async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      expect(await drainEveryNode(run)).to.deep.equal([]);
      await run.rest();
      expect([run.tags(), run.status.canaryWeight]).to.deep.equal([['v1', 'v2'], 20]);
    },
  );

  repeatedScenario(
    'a canary gets its traffic back when a drain is called off',
    { steps: [{ replicas: 1, traffic: '20%' }] },
    async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      expect(run.simulator.evict(run.pods('v2')[0].metadata)).to.equal(false);
      await run.until('the withdrawal', ({ canaryWeight }) => canaryWeight === 0);
      await run.rest();
      expect([run.status.canaryWeight, run.status.waitingFor.reason]).to.deep.equal([20, 'Approval']);
    },
  );

  for (const [maxSurge, tags] of [
    [1, ['v1', 'v2']],
    [0, ['v2']],
  ]) {
    const edit = withSpec({ strategy: { rollingUpdate: { maxSurge, maxUnavailable: 1 - maxSurge } } });
    it(`a partition Deployment of one replica with maxSurge ${maxSurge} pauses with the pods ${tags}`, () =>
      play({
        options: inPlace('partition', { replicas: 1, steps: [{ replicas: 1, traffic: '10%' }], edit }),
        script: async (run) => {
          if (maxSurge === 0) run.promises.expectLoss();
          await run.reachPause('v2', 1);
          await run.rest();
          expect([run.tags(), run.status.canaryWeight]).to.deep.equal([tags, 10 * maxSurge]);
        },
      }));
  }

  const own = {
    'Recreate, partition': ['partition', { strategy: { type: 'Recreate' } }],
    'Recreate, blue-green': ['blueGreen', { strategy: { type: 'Recreate' } }],
    'OnDelete, DaemonSet': ['daemonSet', { updateStrategy: { type: 'OnDelete' } }],
  };
  for (const [title, [style, spec]] of Object.entries(own)) {
    scenario(
      `the user's own strategy is back afterwards: ${title}`,
      inPlace(style, { edit: withSpec(spec) }),
      async (run) => {
        await run.reachPause('v2', 1);
        run.approve();
        await run.expectEnd('v2');
      },
    );
  }

  const ownPartition = withSpec({ updateStrategy: { rollingUpdate: { partition: 1 } } });
  scenario(
    "the user's own partition keeps its pod, and is back afterwards",
    inPlace('statefulSet', { edit: ownPartition }),
    async (run) => {
      await run.reachPause('v2', 1);
      run.approve();
      await run.rest();
      expect([run.tags(), run.status.phase]).to.deep.equal([['v1', 'v2', 'v2', 'v2'], 'Healthy']);
      expect(run.get('workload').spec).to.deep.equal(run.authored.workload.spec);
    },
  );

  scenario(
    'a StatefulSet whose current revision has moved past the webhook asks for a revert on an abort',
    inPlace('statefulSet', { steps: [{ replicas: 4 }] }),
    async (run) => {
      await run.reachPause('v2', 1);
      await run.rest();
      const { status, ...workload } = run.get('workload');
      run.simulator.store.replace({ ...workload, status: { ...status, currentRevision: status.updateRevision } });
      await run.rest();
      await run.abort();
      await run.rest();
      expect([run.condition('Stalled').reason, count(run, 'v2')]).to.deep.equal(['RevertNeeded', 4]);
      await run.deploy('v1');
      await run.rest();
      if (run.status.waitingFor?.reason === 'Approval') run.approve();
      await run.expectEnd('v1');
    },
  );

  const patchPodTemplateMetadata = { labels: { track: 'canary' }, annotations: { note: 'new' } };
  const selectsTrack = ({ deployment, service }) =>
    (deployment.spec.template.metadata.labels.track = service.spec.selector.track = 'stable');
  scenario(
    'the canary Service follows a label that patchPodTemplateMetadata changes',
    { strategy: { patchPodTemplateMetadata }, edit: selectsTrack },
    async (run) => {
      await run.reachPause('v2', 1);
      expect(run.store.get(SERVICES, { ...run.name, name: 'web-canary' }).spec.selector.track).to.equal('canary');
      expect(run.store.list(PODS).find((pod) => tagOf(pod) === 'v2').metadata.annotations).to.deep.equal({
        note: 'new',
      });
      run.approve();
      await run.expectEnd('v2');
    },
  );

  const ID = 'rollouts.kruise.io/rollout-id';
  const withId = ({ deployment }) =>
    Object.assign(deployment.metadata, { labels: { [ID]: 'r-7' }, annotations: { [ID]: 'r-7' } });
  scenario('an unchanged rollout-id lets no template through, and labels the pods', { edit: withId }, async (run) => {
    await run.reachPause('v2', 1);
    expect([
      run.subStatus.observedRolloutID,
      run.store.list(PODS).find((pod) => tagOf(pod) === 'v2').metadata.labels[ID],
    ]).to.deep.equal(['r-7', 'r-7']);
  });

  const inBatches = ({ rollout }) =>
    (rollout.metadata.annotations = { 'rollouts.kruise.io/rollback-in-batch': 'true' });
  for (const style of ['statefulSet', 'cloneSet']) {
    const steps = [{ replicas: '25%' }, { replicas: '50%' }];
    scenario(
      `${style}: a rollback in batches takes the steps over the updated pods`,
      inPlace(style, { replicas: 8, steps, strategy: { trafficRoutings: undefined }, edit: inBatches }),
      async (run) => {
        await run.reachPause('v2', 2);
        await run.rest();
        run.exploreFromHere();
        await run.deploy('v1');
        await run.pausedAt(1);
        await run.rest();
        const spared = run.store
          .list(PODS)
          .filter((pod) => isLive(pod) && pod.metadata.labels['rollouts.kruise.io/no-need-update']);
        expect([count(run, 'v2'), spared.length]).to.deep.equal([3, 4]);
        run.approve();
        await run.pausedAt(2);
        run.approve();
        await run.expectEnd('v1', { outcomes: ['RolledBack', 'Promoted'] });
      },
    );
  }

  scenario(
    'blue-green switches back at once, and keeps both sides',
    {
      style: 'blueGreen',
      steps: [
        { replicas: '100%', traffic: '0%' },
        { replicas: '100%', traffic: '100%' },
      ],
    },
    async (run) => {
      await run.reachPause('v2', 2);
      run.exploreFromHere();
      const pods = run.store.list(PODS).map(({ metadata }) => metadata.uid);
      run.jump(1);
      await run.pausedAt(1);
      expect([run.status.canaryWeight, run.store.list(PODS).map(({ metadata }) => metadata.uid)]).to.deep.equal([
        0,
        pods,
      ]);
    },
  );

  scenario(
    'a partition release is moved by detach and attach',
    inPlace('partition', { steps: TWO_STEPS }),
    async (run) => {
      await run.reachPause('v2', 2);
      run.exploreFromHere();
      await run.annotate('detached', 'true');
      await run.rest();
      run.store.setStatus(run.get('rollout'), undefined);
      await run.annotate('detached', undefined);
      await run.pausedAt(2);
      expect([count(run, 'v2'), run.status.canaryWeight]).to.deep.equal([2, 50]);
    },
  );
});
