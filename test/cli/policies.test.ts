import { expect } from 'chai';
import { approverRefusal } from '../../src/cli/common/approver-refusal.js';
import { rolloutPage } from '../../src/cli/dashboard/rollout-page.js';
import { attach, detach } from '../../src/cli/detach/detach.js';
import { checkRollouts } from '../../src/cli/doctor/rollouts.js';
import { exportRollout, leftBehind } from '../../src/cli/export/export.js';
import { historyText } from '../../src/cli/history/text.js';
import { policyReader } from '../../src/cli/inspection/read-policies.js';
import { summaryOf } from '../../src/cli/inspection/summary.js';
import { listText } from '../../src/cli/list/text.js';
import { statusText } from '../../src/cli/status/text.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { restart } from '../../src/cli/steer/restart.js';
import { undo } from '../../src/cli/steer/undo.js';
import { waitForRelease } from '../../src/cli/wait/wait.js';
import { GUARDED_ROLLOUTS, GUARDED_WORKLOADS } from '../../src/controller/admission/approver-rules.js';
import { guardName } from '../../src/controller/admission/webhooks.js';
import { ROLLOUT_POLICIES } from '../../src/core/api/policy.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ApiError } from '../../src/core/objects/api-error.js';
import { rejection } from '../kube/mock-api.js';
import { cronJob } from '../support/explorer/hook-jobs.js';
import { TWO_STEPS } from '../support/sample.js';
import { Desk } from './simulated-client.js';

const policy = (name, spec) => ({ apiVersion: 'sluice.dev/v1', kind: 'RolloutPolicy', metadata: { name }, spec });
const THREE_STEPS = [...TWO_STEPS, { replicas: '50%', traffic: '60%' }];
const DEFAULTS = policy('base', { defaults: { steps: THREE_STEPS, rollbackWindow: 0 } });
const APPROVERS = { groups: ['release-managers'], users: ['ann'] };
// The commands go by the real clock and the controller by the model's, so this freeze covers both.
const FREEZE = { from: '2000-01-01T00:00:00Z', to: '2200-01-01T00:00:00Z', reason: '<b>sale</b>' };
const denial = (webhook) =>
  new ApiError(403, 'Forbidden', `admission webhook "${webhook}" denied the request: bob may not do that`);

describe('the commands under a policy, in the model', () => {
  let desk;
  const open = async (policies, options) => (desk = await Desk.open({ steps: [], policies, ...options }));
  const order = (verb, step) => act(desk.client, desk.name, { verb, step });
  const refusal = async (verb, step) => (await rejection(order(verb, step))).message;
  const look = (goal = 'end') => waitForRelease(desk.client, desk.name, { goal, timeoutSeconds: 0 }, () => {});
  const text = async () => statusText(await desk.view(), desk.wall).join('\n');
  const suggested = async () => (await desk.view()).next.map(({ command }) => command.split(' ')[1]);
  const listed = async () => summaryOf(await policyReader(desk.client)(desk.get('rollout')));
  const doctor = async () => (await checkRollouts({ client: desk.client, namespace: 'shop' }))[0];

  it('show where each part comes from, before anything has run', async () => {
    const strict = policy('strict', {
      defaults: { steps: TWO_STEPS, abortOnDeadline: true, analysis: { checks: [{ name: 'calm', pods: {} }] } },
      required: {
        checks: [{ name: 'crashes', pods: { maxRestarts: 1 } }],
        hooks: [{ name: 'smoke', when: 'BeforeStep', job: { cronJobName: 'smoke' } }],
      },
      approvers: APPROVERS,
      windows: [{ from: '00:00', to: '24:00', timeZone: 'Europe/Berlin' }],
      freezes: [
        { from: '2001-01-01T00:00:00Z', to: '2001-02-01T00:00:00Z' },
        { ...FREEZE, from: '2199-01-01T00:00:00Z' },
      ],
    });
    await open([strict, DEFAULTS], { edit: (manifests) => (manifests.cronJob = cronJob('smoke')) });
    expect(await text())
      .to.match(/Steps, from RolloutPolicy\/base\n.*\n.* 1 .*\n.* 2 .*\n.* 3 +50% +60%/)
      .and.include(
        [
          'Policies',
          '  RolloutPolicy/base',
          '    Defaults  steps, rollbackWindow: 0',
          '  RolloutPolicy/strict',
          '    Defaults         analysis (calm), abortOnDeadline: true',
          '    Required checks  crashes',
          '    Required hooks   smoke (BeforeStep)',
          '    Approvers        the group release-managers or the user ann',
          '    Window           every day 00:00 to 24:00 Europe/Berlin',
          '    Freeze           2199-01-01T00:00:00Z to 2200-01-01T00:00:00Z (<b>sale</b>)',
        ].join('\n'),
      );
    expect(rolloutPage(await desk.view(), [], desk.wall).body.text)
      .to.include('from RolloutPolicy/base')
      .and.include('&#60;b&#62;sale')
      .and.not.include('<b>');
    await desk.push('v2');
    await desk.awaitsApproval(1);
    expect(await text())
      .to.match(/Passed +calm {2}/)
      .and.include('crashes (required by RolloutPolicy/strict)')
      .and.include('smoke (required by RolloutPolicy/strict)');
  });

  for (const mayRead of [true, false]) {
    it(`steer a Rollout with a policy's steps, as a user who may${mayRead ? '' : ' not'} read policies`, async () => {
      await open([DEFAULTS]);
      desk.forbidden = mayRead ? [] : [ROLLOUT_POLICIES.plural];
      expect(await listed()).to.include({ state: 'Healthy', stepCount: mayRead ? 3 : undefined });
      expect(await doctor()).to.include({ result: mayRead ? 'ok' : 'skipped' });
      expect(await text()).to.include(mayRead ? 'from RolloutPolicy/base' : 'from a policy that you may not read');
      expect(await restart(desk.client, desk.name)).to.include('from step 1');
      await desk.awaitsApproval(1);
      const view = await desk.view();
      expect([view.steps.length, view.policies[0].name]).to.deep.equal([3, 'base']);
      expect(view.caveats.join().includes('sluice-view-policies')).to.equal(!mayRead);
      expect((await look('approval')).message).to.include('at step 1 of 3');
      expect(await order('approve')).to.include('step 1 of 3');
      await desk.awaitsApproval(2);
      expect(await refusal('jump', 4)).to.include('the last is 3');
      await order('jump', 1);
      await desk.awaitsApproval(1);
      expect(await desk.withController(() => detach(desk.client, desk.name, 10))).to.include('at step 1');
      const [exported] = await exportRollout(desk.client, desk.name);
      expect(exported.spec).to.deep.equal(desk.get('rollout').spec);
      expect(leftBehind(desk.get('rollout')).join()).to.include('(RolloutPolicy/base) are not exported');
      expect(await desk.withController(() => attach(desk.client, desk.name, 10))).to.include('at step 1');
      await order('promote');
      await desk.finalising('RestoreStableService');
      expect((await desk.view()).finalisation.steps).to.have.length.above(3);
      await desk.rest();
      expect(await look()).to.include({ kind: 'done' });
      expect(await desk.withController(() => undo(desk.client, desk.name, { now: true }))).to.include('are skipped.');
      await desk.rest();
      expect((await desk.view()).history.map(({ outcome }) => outcome)).to.deep.equal(['Promoted', 'Promoted']);

      desk.store.delete(desk.types.service, desk.name, {});
      expect(await doctor()).to.include({ result: 'failed' });
    });
  }

  it('find the steps of a Rollout that no controller has seen, and name a policy that has gone', async () => {
    await open([DEFAULTS]);
    const unseen = { ...desk.get('rollout'), status: undefined };
    expect(summaryOf(await policyReader(desk.client)(unseen))).to.include({ state: 'Unseen', stepCount: 3 });
    desk.store.delete(ROLLOUT_POLICIES, { name: 'base' }, {});
    expect((await desk.view()).caveats.join()).to.include('RolloutPolicy/base has been deleted');
  });

  it('say until when a freeze holds a release, and let it through', async () => {
    await open([DEFAULTS, policy('sale', { approvers: APPROVERS, freezes: [FREEZE] })]);
    expect(await text())
      .to.include(`Closed until ${FREEZE.to}\n`)
      .and.include(`now, until ${FREEZE.to}`);
    expect(await refusal('override')).to.include('no release is running');
    await desk.push('v2');
    await desk.sleep(5000);
    expect(listText([await listed()], false)[1]).to.match(/^web +Frozen +1\/3 .* it goes on at 2200-01-01T00:00:00Z/);
    expect((await look()).message).to.include('it goes on at 2200-01-01T00:00:00Z');
    expect(await suggested()).to.deep.equal(['override', 'abort']);
    const override = await desk.copy('override');
    await override();
    await desk.awaitsApproval(1);
    expect(await override()).to.include('is let through already');
    expect(await suggested()).to.deep.equal(['approve', 'abort']);
    expect(await text())
      .to.match(/Override +let through/)
      .and.include('but not for this release');
    await order('promote');
    await desk.sleep(60_000);
    expect(historyText((await desk.view()).history, desk.wall).join('\n')).to.match(
      /Promoted.*\n(.*\n)* +Override: +let through/,
    );
  });

  it('refuse an override that the controller would ignore, as far as that can be known', async () => {
    await open([DEFAULTS]);
    const hour = (ahead) => `${(new Date(desk.wall).getUTCHours() + ahead) % 24}:00`;
    desk.store.create(policy('hours', { windows: [{ from: hour(3), to: hour(4) }] }));
    await desk.push('v2');
    await desk.sleep(5000);
    expect(await text()).to.match(
      /AwaitingWindow.*\n.*a window of RolloutPolicy\/hours; it goes on at .* \(\dh\w* left\)/,
    );
    expect(await refusal('override')).to.include('none of its policies has approvers');
    expect(await suggested()).to.deep.equal(['abort']);
    desk.forbidden = [ROLLOUT_POLICIES.plural];
    expect(await order('override')).to.include('That counts only if a policy has approvers');

    await open([], { steps: TWO_STEPS });
    await desk.push('v2');
    await desk.awaitsApproval(1);
    expect(await refusal('override')).to.include('no policy is in force');
  });

  it('say that undo --now has changed the template, when only an approver may skip the steps', async () => {
    await open([DEFAULTS]);
    await desk.push('v2');
    await desk.awaitsApproval(1);
    await order('promote');
    await desk.rest();
    const { patch } = desk.client;
    desk.client.patch = (type, ...rest) =>
      type === ROLLOUTS ? Promise.reject(denial('approvers.sluice.dev')) : patch(type, ...rest);
    const { message } = await rejection(desk.withController(() => undo(desk.client, desk.name, { now: true })));
    expect(message).to.match(
      /again, but its steps are not skipped: bob may not do that\. .* an approver runs promote$/,
    );
  });

  it("tell the approvers' webhooks from other refusals", () => {
    for (const kind of [GUARDED_ROLLOUTS, GUARDED_WORKLOADS]) {
      for (const webhook of [`${kind.name}.sluice.dev`, guardName(kind)])
        expect(approverRefusal(denial(webhook))).to.equal('bob may not do that');
      const down = new ApiError(
        500,
        'InternalError',
        `Internal error occurred: failed calling webhook "${guardName(kind)}": EOF`,
      );
      expect(approverRefusal(down)).to.include('only an approver');
    }
    expect(approverRefusal(denial('approvers.example.com'))).to.equal(undefined);
  });
});
