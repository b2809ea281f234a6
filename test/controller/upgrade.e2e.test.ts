import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { isReady } from '../../src/core/objects/pods.js';
import { until } from '../../src/sandbox/until.js';
import { TestCluster } from '../support/cluster.js';
import { FIXTURES, restore } from '../support/install/in-flight.js';
import { requireTools } from '../support/sandbox.js';

describe('a release that an earlier version left in flight', function () {
  this.timeout(120_000);
  const cluster = new TestCluster();
  const recordings = readdirSync(FIXTURES)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => {
      const objects = parseAllDocuments(readFileSync(new URL(file, FIXTURES), 'utf8')).map((each) => each.toJS());
      return { file, objects, recorded: objects.find(({ kind }) => kind === 'Rollout').status };
    });

  async function load(recording) {
    const app = (recording.app = cluster.app());
    recording.objects.find(({ kind }) => kind === 'HTTPRoute').spec.hostnames = [app.host];
    await app.createNamespace();
    await restore(app, recording.objects);
    const wanted = recording.objects
      .filter(({ kind }) => kind === 'ReplicaSet')
      .reduce((sum, { spec }) => sum + spec.replicas, 0);
    await until('the pods', async () => (await app.pods('app=web')).filter(isReady).length === wanted);
    await app.untilServing();
    app.load();
  }

  before(async function () {
    expect(recordings).not.to.have.length(0);
    await cluster.startEmpty(await requireTools(this));
    await Promise.all(recordings.map(load));
    await cluster.startController();
    for (const { app, recorded } of recordings) if (recorded.currentStepState === 'StepPaused') await app.approve();
  });
  after(async () => {
    await Promise.all(recordings.map(({ app }) => app?.stopLoads()));
    await cluster.sandbox?.stop();
  });

  for (const recording of recordings) {
    it(`is resumed from ${recording.file} and promoted, with no request lost`, async () => {
      const { app, recorded } = recording;
      const { history } = await app.ended('Promoted');
      const { revision, startedAt } = recorded.position;
      expect(history[0], 'the same release').to.include({ revision, startedAt });
      expect(
        app.writes().filter(({ verb }) => verb === 'create'),
        'objects made again',
      ).to.deep.equal([]);
      expect((await app.get('service')).spec.selector).to.deep.equal({ app: 'web' });
      expect(
        (await app.get('route')).spec.rules[0].backendRefs.map(({ name, weight }) => [name, weight]),
      ).to.deep.equal([['web', 1]]);
      await app.expectNoCanary();
      await app.expectNothingLost();
      app.expectNoErrorLogged();
    });
  }
});
