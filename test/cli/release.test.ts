import { expect } from 'chai';
import { listText } from '../../src/cli/list/text.js';
import { statusText } from '../../src/cli/status/text.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { restart } from '../../src/cli/steer/restart.js';
import { undo } from '../../src/cli/steer/undo.js';
import { waitForRelease } from '../../src/cli/wait/wait.js';
import { FINALIZER } from '../../src/core/api/keys.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ApiError } from '../../src/core/objects/api-error.js';
import { rejection } from '../kube/mock-api.js';
import { cronJob } from '../support/explorer/hook-jobs.js';
import { TWO_STEPS } from '../support/sample.js';
import { shareRouting } from '../support/traffic-routing.js';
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
  const order = (verb, { step, revision } = {}) => act(desk.client, desk.name, { verb, step }, { revision });
  const refusal = async (verb, more) => (await rejection(order(verb, more))).message;
  const revert = (toRevision) => undo(desk.client, desk.name, { toRevision });
  const look = (goal = 'end') => waitForRelease(desk.client, desk.name, { goal, timeoutSeconds: 0 }, () => {});
  const suggested = async () => (await desk.view()).next.map(({ command }) => command.split(' ')[1]);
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
      expect(view.next[0].command).to.equal(`sluice approve web -n shop --revision ${desk.revision} --step 1`);
      expect(await look('approval')).to.include({ kind: 'done' });

      const approve = await desk.copy('approve');
      await approve();
      expect(await look('approval')).to.include({ kind: 'pending' });
      await desk.awaitsApproval(2);
      expect((await rejection(approve())).message).to.include('is at step 2, not 1');
      await order('jump', { step: 1 });
      expect(await look('approval')).to.include({ kind: 'pending' });
      await desk.awaitsApproval(1);
      await order('abort');
      await desk.rest();
      expect(await desk.view()).to.include({ state: 'Aborted' });
      expect(await look()).to.include({ kind: 'failed' });
      expect(await look('approval')).to.include({ kind: 'failed' });
      const oldUndo = await desk.copy('undo');
      await order('retry');
      expect(await look()).to.include({ kind: 'pending' });
      await desk.awaitsApproval(1);
      expect(await revert()).to.include('(web:v1) again, which rolls the release back');
      await desk.rest();
      expect(new Set(desk.tags())).to.deep.equal(new Set(['v1']));
      expect((await look()).message).to.include('rolled back');

      await desk.push('v3');
      await desk.awaitsApproval(1);
      expect((await rejection(oldUndo())).message).to.include(`not ${view.revision}`);
      await order('promote');
      expect(await look('approval')).to.include({ kind: 'pending' });
      await desk.rest();
      expect(await look('approval')).to.include({ kind: 'over' });
      expect(outcomes()).to.deep.equal(['Aborted', 'RolledBack', 'Promoted']);
      expect((await look()).message).to.include('was promoted');
      expect(await revert()).to.include('(web:v1) again, which is a new release');
      await desk.awaitsApproval(1);
      await (
        await desk.copy('promote')
      )();
      await desk.rest();
      expect(new Set(desk.tags())).to.deep.equal(new Set(['v1']));
    });

    it(`restart a ${style} workload in mid-release, and undo a promotion with no steps`, async () => {
      await paused({ style });
      const first = desk.revision;
      expect(await restart(desk.client, desk.name)).to.include('in place of the release that was running');
      expect(await look('approval')).to.include({ kind: 'pending' });
      await desk.rest();
      expect(await desk.view())
        .to.include({ state: 'AwaitingApproval', step: 1 })
        .and.not.include({ revision: first });
      await order('promote');
      await desk.rest();
      const said = await desk.withController(() => undo(desk.client, desk.name, { now: true }));
      expect(said).to.include('Its steps are skipped.');
      await desk.rest();
      expect(outcomes()).to.deep.equal(['Superseded', 'Promoted', 'Promoted']);
      expect(new Set(desk.tags())).to.deep.equal(new Set(['v1']));
    });
  }

  it("show dry runs, and a failed hook with the way to its Job's logs", async () => {
    const hooks = [{ name: 'smoke', when: 'AfterStep', job: { cronJobName: 'smoke' }, failureLimit: 0 }];
    const analysis = { checks: [{ name: 'crashes', pods: {}, dryRun: true }] };
    await paused({ strategy: { hooks, analysis }, edit: (manifests) => (manifests.cronJob = cronJob('smoke')) });
    desk.simulator.jobRun = () => ({ exitCode: 1 });
    desk.simulator.restartContainer(desk.pods('v2')[0].metadata);
    await desk.rest();
    await order('approve');
    await desk.rest();
    expect(statusText(await desk.view(), desk.wall).join('\n'))
      .to.match(/Failed {2}crashes \(dry run\) {2}pod web-/)
      .and.match(/Failed {2}smoke {2}AfterStep {2}1 failed, with 0 tolerated; .*kubectl logs job\/web-smoke-\w{10}/)
      .and.match(/Dry run +Check crashes would have failed the release at step 1/);
  });

  it('refuse each suggested command once its step or its revision has passed', async () => {
    await paused();
    expect(await suggested()).to.deep.equal(['approve', 'abort']);
    await order('pause');
    const copied = [await desk.copy('abort'), await desk.copy('resume')];
    await order('resume');
    await order('approve');
    await desk.awaitsApproval(2);
    expect((await rejection(copied[1]())).message).to.include('is at step 2, not 1');
    // An abort holds for the whole of its revision.
    await copied[0]();
    await desk.rest();
    copied.push(await desk.copy('retry'), await desk.copy('undo'));
    await desk.push('v3');
    // The controller has not seen v3 yet.
    expect((await rejection(copied.at(-1)())).message).to.match(/is on revision \w+, not/);
    await desk.awaitsApproval(1);
    await order('abort');
    await desk.rest();
    const before = [desk.get('rollout'), desk.get('workload')];
    for (const paste of copied) expect((await rejection(paste())).message).to.match(/revision \w+, not \w{10}/);
    expect([desk.get('rollout'), desk.get('workload')]).to.deep.equal(before);
  });

  it('do not approve a step that began while the approval was on its way', async () => {
    await paused();
    const { patch } = desk.client;
    desk.client.patch = async (...request) => {
      desk.client.patch = patch;
      await desk.approve();
      await desk.awaitsApproval(2);
      return patch(...request);
    };
    expect(await refusal('approve')).to.include('is at step 2, not 1');
  });

  it('have no steps to skip when undo --now is a rollback', async () => {
    await paused();
    const said = await desk.withController(() => undo(desk.client, desk.name, { now: true }));
    expect(said).to.include('rolls the release back').and.not.include('skipped');
    await desk.rest();
    expect(outcomes()).to.deep.equal(['RolledBack']);
  });

  it('do not restart an aborted template, or a Deployment that its user has paused', async () => {
    await paused();
    await order('abort');
    expect((await rejection(restart(desk.client, desk.name))).message).to.include('undo or retry it first');
    await open();
    await desk.edit('workload', ({ spec }) => (spec.paused = true));
    expect((await rejection(restart(desk.client, desk.name))).message).to.include('not by Sluice');
  });

  it('say what a deletion waits for, and suggest nothing that cannot help it', async () => {
    await paused();
    const finalizers = [FINALIZER, 'example.com/backup'];
    desk.store.patch(ROLLOUTS, desk.name, { type: 'merge', body: { metadata: { finalizers } } });
    await desk.delete('rollout');
    expect(await desk.view()).to.include({ state: 'Terminating' });
    expect(await refusal('approve')).to.include('being deleted');
    await desk.finalising('FinalisingStepRouteTrafficToStable');
    expect(statusText(await desk.view(), 0).join('\n')).to.match(/Its deletion waits .* by HTTPRoute\/web/);
    expect(await suggested()).to.deep.equal([]);
    await desk.rest();
    expect((await desk.view()).deletion).to.match(/not Sluice's: example.com\/backup$/);
  });

  it('show the steps that promote skipped as skipped', async () => {
    await paused();
    await order('approve');
    await desk.awaitsApproval(2);
    await order('promote');
    await desk.finalising('RestoreStableService');
    expect((await desk.view()).steps.map(({ progress }) => progress)).to.deep.equal(['done', 'skipped', 'skipped']);
    expect(statusText(await desk.view(), 0).filter((line) => line.endsWith('  skipped'))).to.have.length(2);
  });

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
    expect((await look()).message).to.include('web:v2 failed check latency');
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

  it('undo to a revision that went out under a bypass', async () => {
    await open({ style: 'statefulSet' });
    await desk.edit('workload', ({ metadata }) => (metadata.annotations = { 'sluice.dev/bypass': 'true' }));
    for (const tag of ['v2', 'v3']) await desk.push(tag).then(() => desk.rest());
    expect(outcomes()).to.deep.equal(['HandedBack', 'HandedBack']);
    expect(await revert()).to.include('(web:v2) again');
  });

  it('name no exit or step as the controller does', async () => {
    await paused({ provider: 'nginx', edit: shareRouting });
    await desk.push('v3');
    await desk.until('the release before to be going', ({ position }) => position.exit === 'Restart');
    const text = statusText({ ...(await desk.view()), message: '' }, 0).join('\n');
    expect(text)
      .to.include('Leave the shared route')
      .and.not.match(/Restart|FinalisingStep/);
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
    const waitWhile = (meanwhile, goal = 'end') => {
      let done;
      return waitForRelease(desk.client, desk.name, { goal, timeoutSeconds: 10 }, () => (done ??= meanwhile()));
    };

    it('has nothing to wait for at rest', async () => {
      await open();
      expect(await look()).to.deep.equal({ kind: 'done', message: 'There is nothing to release.' });
    });

    it('has nothing to wait for when only the replicas change', async () => {
      await open();
      await desk.scale(6);
      expect([(await look()).kind, (await look('approval')).kind]).to.deep.equal(['done', 'over']);
    });

    it('waits for the controller to see a new Rollout, and then succeeds', async () => {
      await open();
      desk.store.patch(ROLLOUTS, desk.name, { type: 'merge', subresource: 'status', body: { status: null } });
      expect(await look()).to.include({ kind: 'pending' });
      expect(await waitWhile(() => desk.rest())).to.include({ kind: 'done' });
    });

    it('succeeds once a revert has ended, after an abort too', async () => {
      await paused();
      await order('abort');
      await desk.rest();
      await desk.push('v1');
      expect(await look()).to.include({ kind: 'pending' });
      const { kind, message } = await waitWhile(() => desk.rest());
      expect([kind, message]).to.match(/^done,.* is back on web:v1/);
    });

    it('succeeds if the template was put back before the controller saw it change', async () => {
      await open();
      await desk.push('v2');
      await desk.push('v1');
      expect(await waitWhile(() => desk.rest())).to.include({ kind: 'done' });
    });

    it('takes no approval that has been given, or that is asked for under other steps, for the next', async () => {
      await paused();
      await desk.approve();
      expect(await look('approval')).to.include({ kind: 'pending' });
      expect((await waitWhile(() => desk.rest(), 'approval')).message).to.include('at step 2 of 3');
      await desk.edit('rollout', ({ spec }) => (spec.strategy.canary.steps[1].traffic = '30%'));
      expect(await look('approval')).to.include({ kind: 'pending' });
    });

    it('fails if the revision is replaced before it needs an approval', async () => {
      await open();
      await desk.push('v2');
      const replace = () => desk.push('v3').then(() => desk.rest());
      expect(await waitWhile(replace, 'approval')).to.include({ kind: 'failed' });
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
      expect([kind, message]).to.match(/^failed,web:v2 was left to Kubernetes/);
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
