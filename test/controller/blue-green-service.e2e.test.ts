import { expect } from 'chai';
import { isDeepStrictEqual } from 'node:util';
import { PODS, SERVICES } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { GRACE_MS } from '../support/cluster.js';
import { PREVIEW } from '../support/service-proxy/app.js';
import { describeByService } from '../support/service-proxy/cluster.js';

const ENOUGH = 40;

const sentSince = (load, since) => load.samples.filter(({ sentAt }) => sentAt >= since);
const answers = (samples) => [...new Set(samples.map(({ body }) => body))];

/** Resolves to the distinct answers to the requests sent since then, once there are enough of them. */
async function answersSince(load, since) {
  await until('enough requests', () => sentSince(load, since).length >= ENOUGH);
  return answers(sentSince(load, since));
}

/** Each selector that the Service `web` has from now on, and when it got it. */
async function watchSelectors(app) {
  const selectors = [];
  await app.watch(SERVICES, (service) => {
    if (service?.metadata.name !== 'web' || isDeepStrictEqual(service.spec.selector, selectors.at(-1)?.selector))
      return;
    selectors.push({ selector: service.spec.selector, at: Date.now() });
  });
  return selectors;
}

/** Releases v2 under load as far as the pause after the switch. The loads on both Services go on. */
async function switchToV2(app) {
  expect(app.manifests.deployment.spec.template.spec.containers[0]).not.to.have.property('lifecycle');
  const [selectors, users] = [await watchSelectors(app), app.load()];
  await app.deploy('v2');
  await app.pausedAt(1);
  const preview = app.load({ service: PREVIEW });
  expect(await answersSince(preview, 0), 'the preview').to.deep.equal(['v2']);
  expect(answers(users.samples), 'before the switch').to.deep.equal(['v1']);

  const earlier = selectors.length;
  await app.approve();
  await app.reach(
    'the second pause',
    (status) => status.currentStepIndex === 2 && status.currentStepState === 'StepPaused',
  );
  const switchedAt = Date.now();
  expect(await answersSince(users, switchedAt), 'after the switch').to.deep.equal(['v2']);
  expect(selectors, 'one write switches').to.have.length(earlier + 1);
  return { users, selectors, switchedAt };
}

/** The next selector is the one from before the switch, and once the proxy has it nobody reaches v2 again. */
async function expectSwitchBack({ users, selectors }, leave) {
  const earlier = selectors.length;
  await leave();
  expect(selectors[earlier].selector).to.deep.equal(selectors[earlier - 2].selector);
  expect(await answersSince(users, selectors[earlier].at + GRACE_MS), 'after the way back').to.deep.equal(['v1']);
}

describeByService('Blue-green by Service', import.meta.url, (scenario) => {
  scenario('a promotion loses no request, and sends none back to the old pods', {}, async (app) => {
    const { users, switchedAt } = await switchToV2(app);
    await app.approve();
    await app.ended('Promoted');
    await app.expectClean('v2');
    await app.expectNothingLost();
    expect(answers(sentSince(users, switchedAt))).to.deep.equal(['v2']);
  });

  scenario('an abort after the switch starts no pod, and loses no request', {}, async (app) => {
    const release = await switchToV2(app);
    const pods = new Set();
    await app.watch(PODS, (pod) => pod && pods.add(pod.metadata.name));
    const earlier = [...pods];
    expect(earlier).to.have.length(2 * app.manifests.deployment.spec.replicas);
    await expectSwitchBack(release, async () => {
      await app.command('abort');
      await app.ended('Aborted');
      await app.untilPodsRun('v1');
      await app.expectRoutingAsWritten();
      await app.deploy('v1');
      await app.reach('the end of the hold', ({ phase }) => phase === 'Healthy');
      await app.expectClean('v1');
      await app.expectNothingLost();
    });
    expect([...pods]).to.deep.equal(earlier);
  });

  scenario('a revert after the switch loses no request', {}, async (app) => {
    await expectSwitchBack(await switchToV2(app), async () => {
      await app.deploy('v1');
      await app.ended('RolledBack');
      await app.expectClean('v1');
      await app.expectNothingLost();
    });
  });
});
