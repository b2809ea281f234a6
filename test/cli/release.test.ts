import { expect } from 'chai';
import { listText } from '../../src/cli/list/text.js';
import { statusText } from '../../src/cli/status/text.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { undo } from '../../src/cli/steer/undo.js';
import { waitForRelease } from '../../src/cli/wait/wait.js';
import { ApiError } from '../../src/core/objects/api-error.js';
import { rejection } from '../kube/mock-api.js';
import { TWO_STEPS } from '../support/sample.js';
import { Desk } from './simulated-client.js';

const STYLES = [
  ...['canary', 'partition', 'blueGreen', 'statefulSet', 'daemonSet'],
  ...['cloneSet', 'blueGreenCloneSet', 'advancedStatefulSet', 'advancedDaemonSet'],
];
const THREE_STEPS = [...TWO_STEPS, { replicas: '50%', traffic: '60%' }];

describe("the operator's tools, in the model", () => {
  let desk;
  const open = async (options) => (desk = await Desk.open({ replicas: 4, steps: THREE_STEPS, ...options }));
  const paused = async (options) => {
    await open(options);
    await desk.push('v2');
    await desk.awaitsApproval(1);
  };
  const order = (verb, more) => act(desk.client, desk.name, { verb, ...more });
  const refusal = async (verb, more) => (await rejection(order(verb, more))).message;
  const revert = (to) => undo(desk.client, desk.name, to);
  const look = () => waitForRelease(desk.client, desk.name, 0, () => {});
  const outcomes = () => desk.status.history.map(({ outcome }) => outcome).reverse();

  for (const style of STYLES) {
    it(`steer a ${style} release with every command`, async () => {
      await paused({ style });
      const view = await desk.view();
      expect(view).to.include({ state: 'AwaitingApproval', revision: desk.revision, step: 1, canaryWeight: 20 });
      expect(view.pods.map(({ role, images, ready }) => [role, ...images, ready])).to.deep.equal([
        ['new', 'web:v2', style === 'blueGreenCloneSet' ? 4 : 1],
        ['stable', 'web:v1', /canary|blueGreen/.test(style) ? 4 : 3],
      ]);
      expect(view.pods[0].revision).to.equal(desk.revision);
      expect(view.next[0].command).to.equal(`sluice approve web -n shop --revision ${desk.revision}`);

      await order('approve', { revision: view.revision });
      await desk.awaitsApproval(2);
      await order('jump', { step: 1 });
      await desk.awaitsApproval(1);
      await order('abort');
      await desk.rest();
      expect(await desk.view()).to.include({ state: 'Aborted' });
      expect(await look()).to.include({ kind: 'failed' });
      await order('retry');
      expect(await look()).to.include({ kind: 'pending' });
      await desk.awaitsApproval(1);
      expect(await revert()).to.include('(web:v1) again, which rolls the release back');
      await desk.rest();
      expect(new Set(desk.tags())).to.deep.equal(new Set(['v1']));
      expect((await look()).message).to.include('rolled back');

      await desk.push('v3');
      await desk.awaitsApproval(1);
      await order('promote');
      await desk.rest();
      expect(outcomes()).to.deep.equal(['Aborted', 'RolledBack', 'Promoted']);
      expect((await look()).message).to.include('is promoted');
      expect(await revert()).to.include('(web:v1) again, which is a new release');
    });
  }

  it('show each finalisation step as the controller reaches it', async () => {
    await paused();
    await order('promote');
    const seen = [];
    for (const step of ['RestoreStableService', 'FinalisingStepRouteTrafficToStable']) {
      await desk.finalising(step);
      seen.push((await desk.view()).finalisation.steps.map(({ progress }) => progress).join(' '));
    }
    expect(seen).to.deep.equal(['current pending pending pending pending', 'done done current pending pending']);
    const text = statusText(await desk.view(), Date.parse(desk.status.waitingFor.until) - 1500).join('\n');
    expect(text).to.match(/▶ {2}Restore the route +HTTPRoute\/web +grace 2s +2s left/);
  });

  it('show the steps of two routes as running together', async () => {
    const edit = (manifests) => {
      const { trafficRoutings } = manifests.rollout.spec.strategy.canary;
      manifests.second = { ...manifests.route, metadata: { name: 'second' } };
      trafficRoutings.push({ ...trafficRoutings[0], gateway: { httpRouteName: 'second' } });
    };
    await paused({ edit });
    await order('abort');
    await desk.finalising('FinalisingStepRouteTrafficToStable');
    const current = (await desk.view()).finalisation.steps.filter(({ progress }) => progress === 'current');
    expect(current.map(({ resource }) => resource)).to.deep.equal(['HTTPRoute/web', 'HTTPRoute/second']);
  });

  it('show a failing check, the abort that it causes, and the Cleanup hook that ends it', async () => {
    const answer = (probe) =>
      probe.kind === 'measure' ? { ...probe, readings: [{ kind: 'value', value: 2 }] } : { ...probe, error: 'refused' };
    const analysis = { checks: [{ name: 'latency', query: 'up', max: 1 }] };
    const hooks = [{ name: 'dns', when: 'Cleanup', url: 'http://dns.shop.svc' }];
    await open({ strategy: { analysis, hooks }, external: () => ({ presets: new Map(), answer, latencyMs: 0 }) });
    await desk.push('v2');
    await desk.until('a failure', ({ analysis }) => analysis?.checks[0].failures === 1);
    expect(statusText(await desk.view(), 0).join('\n')).to.match(
      /Analysis of step 1\n +Pending +latency +2 is 1 above/,
    );
    expect(await refusal('approve')).to.include('Waiting for check latency');

    await desk.until('the hook', ({ waitingFor }) => waitingFor?.reason === 'Hook');
    expect((await look()).message).to.include('was aborted: check latency failed');
    const { steps } = (await desk.view()).finalisation;
    expect(steps.filter(({ progress }) => progress !== 'done').map(({ resource }) => resource)).to.deep.equal([
      'Hook/dns',
    ]);
  });

  it('say why a command would do nothing, and write nothing then', async () => {
    await open();
    expect(await refusal('approve')).to.include('no release is running');
    expect((await rejection(revert())).message).to.include('no earlier revision');
    await desk.push('v2');
    await desk.until('step 1', ({ position }) => position?.state === 'BeforeStepUpgrade');
    const before = desk.get('rollout');
    expect(await refusal('approve')).to.include('step 1 has not reached its pause');
    expect(await refusal('jump', { step: 4 })).to.include('there is no step 4');
    expect(await refusal('retry')).to.include('is not aborted');
    expect(await refusal('abort', { revision: 'other' })).to.include('not other');
    expect((await rejection(revert('other'))).message).to.match(/keeps no revision other, only \w+ \(web:v1\)/);
    expect(await order('resume')).to.include('not paused');
    expect(desk.get('rollout')).to.deep.equal(before);

    await desk.awaitsApproval(1);
    await order('promote');
    await desk.finalising('FinalisingStepRouteTrafficToStable');
    expect(await refusal('abort')).to.include('too late; use undo');
    expect(await refusal('jump', { step: 1 })).to.include('is being finalised');
    await desk.annotate('detached', 'true');
    expect(await refusal('promote')).to.include('detached');
  });

  it('jump to the next step, which nextStepIndex cannot ask for', async () => {
    await paused();
    await order('jump', { step: 2 });
    await desk.awaitsApproval(2);
  });

  it('hold an approval back while the Rollout is paused', async () => {
    await paused();
    await order('pause');
    expect(await order('approve')).to.include('nothing moves until you resume');
    await desk.rest();
    expect(await desk.view()).to.include({ state: 'Paused', step: 1 });
    await order('resume');
    await desk.awaitsApproval(2);
  });

  it('do not carry a command over to a release that began while it was on its way', async () => {
    await paused();
    const { patch } = desk.client;
    desk.client.patch = async (...request) => {
      desk.client.patch = patch;
      await desk.push('v3');
      await desk.rest();
      return patch(...request);
    };
    expect(await refusal('promote')).to.include(`the release is of revision ${desk.revision}, not`);
  });

  it('never undo to a revision that was rolled back', async () => {
    await paused({ style: 'partition' });
    await revert();
    await desk.rest();
    expect((await rejection(revert())).message).to.include('no earlier revision');
  });

  it('show what they may read, and name the rest', async () => {
    await paused();
    desk.forbidden = ['pods', 'httproutes'];
    const view = await desk.view();
    expect(view).to.deep.include({ pods: [], canaryWeight: 20 });
    expect(view.caveats).to.deep.equal(['You may not read httproutes, pods, so this is incomplete.']);
  });

  it("keep a user's text from steering the terminal", async () => {
    await open({ steps: [{ replicas: 1, matches: [{ headers: [{ name: 'a', value: '\x1b[2J\u202e' }] }] }] });
    await desk.push('v2\x1b]0;x\x07');
    await desk.awaitsApproval(1);
    const view = { ...(await desk.view()), message: 'one\nforged\x9b' };
    const text = [...statusText(view, 0), ...listText([view], true)].join('');
    expect(text)
      .to.include('\\u001b[2J\\u202e')
      .and.not.match(/[\p{Cc}\u202e]/u);
  });

  describe('wait', () => {
    const waitWhile = (meanwhile) => {
      let done;
      return waitForRelease(desk.client, desk.name, 10, () => (done ??= meanwhile()));
    };

    it('has nothing to wait for at rest', async () => {
      await open();
      expect(await look()).to.deep.equal({ kind: 'done', message: 'There is nothing to release.' });
    });

    it('is not satisfied by the release before', async () => {
      await paused();
      await order('promote');
      await desk.rest();
      await desk.push('v3');
      expect(desk.status.phase).to.equal('Healthy');
      expect(await look()).to.include({ kind: 'pending' });
    });

    it('is not failed by the abort of the release before', async () => {
      await paused();
      await order('abort');
      await desk.rest();
      await desk.push('v3');
      expect(await look()).to.include({ kind: 'pending' });
    });

    it('fails when its revision is replaced', async () => {
      await paused();
      const { kind, message } = await waitWhile(() => desk.push('v3'));
      expect([kind, message]).to.match(/^failed,the template was changed/);
    });

    it('fails when the workload is handed back', async () => {
      await paused();
      const { kind, message } = await waitWhile(() => desk.disable().then(() => desk.rest()));
      expect([kind, message]).to.match(/^failed,.*HandedBack/);
    });

    it('outlasts an API server that fails', async () => {
      await paused();
      const { get } = desk.client;
      const verdict = await waitWhile(async () => {
        await order('promote');
        await desk.rest();
        desk.client.get = async () => {
          desk.client.get = get;
          throw new ApiError(503, '', 'restarting');
        };
      });
      expect(verdict).to.include({ kind: 'done' });
    });
  });
});
