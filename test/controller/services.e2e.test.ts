import { expect } from 'chai';
import { DEPLOYMENTS } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';
import { sample } from '../support/sample.js';

function labelVersion({ deployment, service }, version) {
  deployment.spec.template.metadata.labels.version = service.spec.selector.version = version;
}

function spotDeployment() {
  const { deployment } = sample({ replicas: 2 });
  const { metadata, spec } = deployment;
  metadata.name = 'web-spot';
  spec.selector.matchLabels.pool = spec.template.metadata.labels.pool = 'spot';
  spec.template.spec.containers[0].image = 'web:spot';
  return deployment;
}

describe('a Service that selects other pods than the stable ones', function () {
  const { scenario } = useSharedCluster(this);

  for (const { style } of SCALABLE_STYLES) {
    inMatrix(scenario)(
      `${style}: after one apply has changed a label and the selector, the new pods serve`,
      { style, steps: ONE_POD, edit: (manifests) => labelVersion(manifests, 'one') },
      async (app) => {
        const census = await app.countPods();
        const { deployment, service } = app.manifests;
        labelVersion(app.manifests, 'two');
        deployment.spec.template.spec.containers[0].image = 'web:v2';
        await app.apply([deployment, service], { force: true });
        const { message } = await app.restsAt(1, 100);
        expect(message).to.include('The selector of Service/web takes no pod of the stable revision');
        app.load();
        expect([await app.share('v2'), census.most('v2')]).to.deep.equal([100, 1]);
        await app.approve();
        await app.ended('Promoted');
        await app.untilPodsRun('v2');
        expect((await app.get('service')).spec.selector).to.deep.equal(service.spec.selector);
        await app.expectNothingLost();
      },
    );

    inMatrix(scenario, style === 'canary')(
      `${style}: a second Deployment keeps its requests, and the release waits until it is gone`,
      { style, steps: ONE_POD },
      async (app) => {
        const census = await app.countPods();
        const load = app.load();
        await app.apply([spotDeployment()]);
        await until('an answer of the second Deployment', () => load.samples.some(({ body }) => body === 'spot'));
        await app.deploy('v2');
        await app.reach('the release', ({ phase }) => phase === 'Progressing');
        expect((await app.stalledBy('ServiceShared')).message).to.include('Deployment/web-spot');
        expect(await app.share('spot')).to.be.above(10);
        expect([census.most('v2'), (await app.get('service')).spec.selector]).to.deep.equal([0, { app: 'web' }]);
        await app.client.delete(DEPLOYMENTS, { ...app.name, name: 'web-spot' });
        await app.restsAt(1, 20);
        await app.expectNothingLost();
      },
    );
  }
});
