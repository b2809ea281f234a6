import { expect } from 'chai';
import { ownerReference } from '../../../src/core/objects/metadata.js';
import { addSpotDeployment, killPods } from '../../support/explorer/actors.js';
import { play, repeatedScenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { PROVIDERS } from '../../support/providers.js';

const steps = [{ replicas: 1, traffic: '20%' }];

const servedBy = (run) =>
  [...new Set(run.simulator.proxy.deliveries().map(({ pod, cause }) => cause ?? tagOf(pod)))].sort();

describe('explorer: a Service', () => {
  for (const provider of Object.keys(PROVIDERS)) {
    repeatedScenario(
      `${provider}: with no ready stable pod, the canary serves every request`,
      { provider, steps },
      async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        run.isBroken = (pod) => tagOf(pod) === 'v1';
        killPods(run, run.pods('v1'));
        await run.rest();
        expect([servedBy(run), run.condition('Stalled').reason]).to.deep.equal([['v2'], 'StableUnavailable']);
        run.approve();
        await run.expectEnd('v2');
      },
    );
  }

  for (const style of ['canary', 'partition', 'statefulSet']) {
    const options = { style, steps, replacesPods: style !== 'canary' };
    for (const kind of ['Deployment', 'StatefulSet']) {
      repeatedScenario(
        `${style}: that also selects a ${kind} is not pinned, and status says why`,
        options,
        async (run) => {
          const neighbour = addSpotDeployment(run, 2, kind);
          await run.rest();
          expect(run.condition('Stalled').reason, 'before any release').to.equal('ServiceShared');
          await run.deploy('v2');
          await run.rest();
          expect([servedBy(run), run.condition('Stalled').reason]).to.deep.equal([['spot', 'v1'], 'ServiceShared']);
          expect(run.status.message).to.include(`${kind}/web-spot`);
          run.store.delete(neighbour, neighbour.metadata);
          await run.pausedAt(1);
        },
      );
    }

    repeatedScenario(
      `${style}: that gains a second Deployment in mid-release raises a warning, and stops the next release`,
      options,
      async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        addSpotDeployment(run);
        await run.rest();
        expect([run.condition('Stalled').reason, run.status.waitingFor.reason]).to.deep.equal([
          'ServiceShared',
          'Approval',
        ]);
        await run.deploy('v3');
        await run.rest();
        expect([servedBy(run), run.status.waitingFor.reason]).to.deep.equal([['spot', 'v1'], 'ServiceShared']);
      },
    );

    repeatedScenario(
      `${style}: that is pointed at other pods in mid-release loses its pin and its split`,
      options,
      async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        const labels = { app: 'maintenance' };
        const template = { metadata: { labels }, spec: { containers: [{ name: 'page', image: 'page:page' }] } };
        const spec = { selector: { matchLabels: labels }, template };
        run.store.create({
          apiVersion: 'apps/v1',
          kind: 'Deployment',
          metadata: { ...run.name, name: 'maintenance' },
          spec,
        });
        await run.rest();
        // A patch of one label leaves the pin in the selector, which then takes no pod.
        run.promises.expectLoss(run.promises.allowance.lagMs + 500);
        await run.author('service', (service) => (service.spec.selector.app = 'maintenance'));
        await run.rest();
        expect([servedBy(run), run.condition('Stalled').reason]).to.deep.equal([['page'], 'ServiceSelector']);
      },
    );
  }

  it("that selects a Job's pod, or a Deployment with no replicas, is no obstacle", () =>
    play({
      options: { steps },
      script: async (run) => {
        addSpotDeployment(run, 0);
        const job = run.store.create({
          apiVersion: 'batch/v1',
          kind: 'Job',
          metadata: { ...run.name, name: 'migrate' },
          spec: {},
        });
        const ownerReferences = [{ ...ownerReference(job), controller: true }];
        const metadata = { ...run.name, name: 'migrate-x', labels: { app: 'web' }, ownerReferences };
        run.simulator.store.create({
          apiVersion: 'v1',
          kind: 'Pod',
          metadata,
          spec: { containers: [{ name: 'job', image: 'job:job' }] },
        });
        await run.rest();
        await run.reachPause('v2', 1);
        expect(run.status.canaryWeight).to.equal(20);
      },
    }));

  const governs = ({ deployment, service }) => {
    deployment.spec.serviceName = 'web';
    service.spec.clusterIP = 'None';
  };
  it('that gives a StatefulSet its DNS names is refused', () =>
    play({
      options: { style: 'statefulSet', steps, edit: governs },
      script: async (run) => {
        await run.deploy('v2');
        await run.rest();
        expect([run.condition('Stalled').reason, run.tags()]).to.deep.equal(['ServiceGoverns', ['v1', 'v1']]);
        run.expectRoutingAsAuthored();
      },
    }));
});
