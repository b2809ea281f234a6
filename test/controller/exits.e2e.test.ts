import { expect } from 'chai';
import { NAMESPACES, SERVICES } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { condition } from '../support/app.js';
import { TWO_STEPS } from '../support/sample.js';
import { useSharedCluster } from '../support/scenarios.js';

async function midRelease(app) {
  app.load();
  await app.deploy('v2');
  await app.pausedAt(1);
}

describe('exits on a real cluster', function () {
  const { scenario } = useSharedCluster(this);

  scenario(
    'an abort holds the workload, a retry starts over, and promote-now skips the rest',
    { steps: TWO_STEPS },
    async (app) => {
      await midRelease(app);
      await app.command('abort');
      expect((await app.ended('Aborted')).phase).to.equal('Degraded');
      await app.expectRoutingAsWritten();
      await app.expectNoCanary();
      expect(await app.share('v1')).to.equal(100);
      await app.annotate('sluice.dev/abort', null);
      await app.pausedAt(1);
      await app.command('promote');
      await app.ended('Aborted', 'Promoted');
      await app.expectClean('v2');
      await app.expectNothingLost();
    },
  );

  scenario('a slow newer revision starts at step 1, and disabling hands it back', {}, async (app) => {
    await midRelease(app);
    await app.deploy('v3', { 'sandbox.sluice.dev/start-seconds': '2' });
    await app.reach('the restart', ({ history }) => history?.length === 1);
    await app.pausedAt(1);
    expect(await app.share('v3')).to.be.within(45, 55);
    await app.change('rollout', ({ spec }) => (spec.disabled = true));
    await app.reach('Disabled', ({ phase }) => phase === 'Disabled');
    await app.expectClean('v3');
    await app.expectNothingLost();
  });

  scenario('the finalizer holds for a pod that takes ten seconds to stop', { preStop: 10 }, async (app) => {
    await midRelease(app);
    await app.delete('rollout', 'Background');
    await until('the pods to be deleted', async () =>
      (await app.pods()).every(({ metadata }) => metadata.deletionTimestamp),
    );
    const status = await app.reach('the wait', ({ waitingFor }) => waitingFor?.reason === 'CanaryTermination');
    expect([status.phase, condition(status, 'Terminating').reason]).to.deep.equal(['Terminating', 'InTerminating']);
    await app.gone();
    await app.expectNoCanary();
    const writes = app.writes();
    const deletedAt = writes.find(({ verb, resource }) => verb === 'delete' && resource === 'deployments').receivedAt;
    expect(writes.at(-1).receivedAt - deletedAt).to.be.at.least(10_000);
    await app.expectRoutingAsWritten();
    await app.expectNothingLost();
  });

  for (const propagation of ['Foreground', 'Orphan']) {
    scenario(`${propagation} deletion finishes, and keeps another's finalizer`, {}, async (app) => {
      await midRelease(app);
      await app.patch('rollout', { metadata: { finalizers: ['example.com/keep', 'rollouts.kruise.io/rollout'] } });
      await app.delete('rollout', propagation);
      await until(
        'our finalizer to go',
        async () => `${(await app.get('rollout')).metadata.finalizers}` === 'example.com/keep',
      );
      await app.expectClean('v2');
      await app.expectNothingLost();
    });
  }

  scenario('deleting the namespace finishes', {}, async (app) => {
    await app.deploy('v2');
    await app.pausedAt(1);
    await app.client.delete(NAMESPACES, { name: app.namespace });
    await until('the namespace to go', async () => !(await app.client.get(NAMESPACES, { name: app.namespace })));
    expect(await app.list(SERVICES)).to.deep.equal([]);
  });

  const impatient = { strategy: { progressDeadlineSeconds: 2, abortOnDeadline: true } };
  scenario(
    'an image that never starts is aborted at the deadline, and stays held after deletion',
    impatient,
    async (app) => {
      app.load();
      await app.deploy('missing');
      expect((await app.ended('Aborted')).message).to.include('ImagePullBackOff');
      await app.delete('rollout');
      await app.gone();
      expect((await app.get('deployment')).spec.paused).to.equal(true);
      await until('the Event', async () => (await app.events()).some(({ reason }) => reason === 'LeftHeld'));
      await app.expectRoutingAsWritten();
      await app.expectNothingLost();
    },
  );

  scenario('"sluice cleanup" lists what a vanished Rollout left, and undoes it when told to', {}, async (app) => {
    await midRelease(app);
    await app.patch('rollout', { metadata: { finalizers: null } });
    await app.delete('rollout');
    const listed = await app.sluice('cleanup');
    expect(listed.stdout.match(/^ {2}\S+(?=:)/gm).map((each) => each.trim().replace(/-\w{5}$/, '-*'))).to.have.members([
      'Deployment/web',
      'Deployment/web-*',
      'HTTPRoute/web',
      'Service/web',
      'Service/web-canary',
    ]);
    expect(await app.share('v2')).to.be.within(45, 55);
    expect(await app.sluice('cleanup', '--apply')).to.include({ code: 0, stderr: '' });
    await app.expectClean('v2');
    await app.expectNothingLost();
    expect((await app.sluice('cleanup')).stdout).to.include('Nothing is left behind');
  });
});
