import { expect } from 'chai';
import { listPage } from '../../src/cli/dashboard/list-page.js';
import { rolloutPage } from '../../src/cli/dashboard/rollout-page.js';
import { historyText } from '../../src/cli/history/text.js';
import { summaryOf } from '../../src/cli/inspection/summary.js';
import { listText } from '../../src/cli/list/text.js';
import { statusText } from '../../src/cli/status/text.js';
import { actOnGroup } from '../../src/cli/steer/act-on-group.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { waitForGroup } from '../../src/cli/wait/wait-for-group.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ApiError } from '../../src/core/objects/api-error.js';
import { DEPLOYMENTS } from '../../src/core/objects/kinds.js';
import { rejection } from '../kube/mock-api.js';
import { addMembers, manifestOf } from '../support/group-manifests.js';
import { TWO_STEPS } from '../support/sample.js';
import { useBuiltCli } from './built-cli.js';
import { Desk } from './simulated-client.js';

const MEMBERS = ['api', 'jobs', 'web'];
const GROUP = { namespace: 'shop', group: 'store' };

describe('the commands for a group, in the model', () => {
  let desk;
  let said;
  const nameOf = (name) => ({ namespace: 'shop', name });
  const rolloutOf = (name) => desk.store.get(ROLLOUTS, nameOf(name));
  const states = () =>
    MEMBERS.map((name) => summaryOf(rolloutOf(name))).map(({ state, step }) => (step ? `${state} ${step}` : state));
  const all = (state) => MEMBERS.map(() => state);
  const push = async (tag, names = MEMBERS) => {
    for (const name of names)
      await desk.simulator.edit(
        DEPLOYMENTS,
        nameOf(name),
        ({ spec }) => (spec.template.spec.containers[0].image = `web:${tag}`),
      );
  };
  const paused = async ({ names = MEMBERS, steps = {}, wrap } = {}) => {
    const edit = (manifests) => {
      addMembers(manifests, 'store', ['api', 'jobs']);
      for (const [name, own] of Object.entries(steps))
        manifestOf(manifests, name, 'rollout').spec.strategy.canary.steps = own;
    };
    desk = await Desk.open({ steps: TWO_STEPS, replicas: 1, edit, wrap });
    await push('v2', names);
    await desk.rest();
  };
  const order = (verb, more, group = GROUP) => {
    said = [];
    return actOnGroup(desk.client, group, { verb, ...more }, (line) => said.push(line));
  };
  const one = (name, verb) => act(desk.client, nameOf(name), { verb });
  const look = (goal = 'end', timeoutSeconds = 0) =>
    waitForGroup(desk.client, GROUP, { goal, timeoutSeconds }, () => {});
  /** Runs `action` once, just before the first write. */
  const beforeWrite = (action) => {
    const { patch } = desk.client;
    desk.client.patch = async (...request) => {
      desk.client.patch = patch;
      await action();
      return patch(...request);
    };
  };
  /** Gives the controller time before each listing of the group but the first few. */
  const slowLists = (few = 1) => {
    const { list } = desk.client;
    let count = 0;
    desk.client.list = async (type, scope) => {
      if (type === ROLLOUTS && count++ >= few) await desk.sleep(50);
      return list(type, scope);
    };
  };

  it('approve and wait for every member that is releasing, and name the one that is not', async () => {
    await paused({ names: ['api', 'web'] });
    expect(await look('approval')).to.include({ kind: 'done', message: 'The group store awaits approval.' });
    await order('approve', {}, { namespace: 'shop', groupOf: 'jobs' });
    expect(said.join('\n')).to.match(
      /^Rollout api: Approved step 1 .*\nRollout jobs is skipped: no release is running.*\nRollout web: Approved step 1 /,
    );
    expect(await look('approval')).to.include({ kind: 'pending' });
    await desk.rest();
    expect(states()).to.deep.equal(['AwaitingApproval 2', 'Healthy', 'AwaitingApproval 2']);
    expect((await look()).message).to.equal('timed out after 0s, waiting for the group store');
    await order('promote');
    await desk.rest();
    expect(await look()).to.deep.include({
      kind: 'done',
      members: [
        'Rollout api: web:v2 was promoted.',
        'Rollout jobs: There is nothing to release.',
        'Rollout web: web:v2 was promoted.',
      ],
    });
    expect(await look('approval')).to.include({ kind: 'over' });
    expect((await rejection(order('abort'))).message).to.equal(
      'cannot abort the group store: that applies to no member now',
    );
    expect(said).to.have.length(3);
  });

  it('approve no step that a member reaches while the command runs', async () => {
    await paused();
    beforeWrite(async () => {
      for (const name of MEMBERS) await one(name, 'approve');
      await desk.rest();
    });
    expect((await rejection(order('approve'))).message).to.include('applies to no member');
    expect(said.filter((line) => line.includes('is at step 2, not 1'))).to.have.length(3);
    await desk.rest();
    expect(states()).to.deep.equal(all('AwaitingApproval 2'));
  });

  it("approve the group's step, and not that of members that are ahead", async () => {
    await paused({ names: ['api', 'web'] });
    await order('approve');
    await desk.rest();
    await push('v2', ['jobs']);
    expect(await look('approval')).to.include({ kind: 'pending' });
    await desk.rest();
    expect(await look('approval')).to.include({ kind: 'done' });
    expect((await rejection(order('approve', { step: 2 }))).message).to.include('it is at step 1, not 2');
    await order('approve');
    expect(said[0]).to.equal('Rollout api is skipped: it is ahead of its group, which is at step 1.');
    expect(await look('approval')).to.include({ kind: 'pending' });
    await desk.rest();
    expect(states()).to.deep.equal(all('AwaitingApproval 2'));
  });

  it('ask for an approval although other members only wait for the group, or have no pods', async () => {
    await paused({ steps: { api: TWO_STEPS.map((step) => ({ ...step, pause: { duration: 1 } })) } });
    desk.simulator.scale(DEPLOYMENTS, nameOf('jobs'), 0);
    await desk.rest();
    for (const step of [1, 2]) {
      expect(states()).to.deep.equal([`AwaitingGroup ${step}`, 'Progressing 1', `AwaitingApproval ${step}`]);
      expect(await look('approval')).to.include({ kind: 'done' });
      await order('approve');
      expect(said[0]).to.match(/^Rollout api is skipped: step \d is past its pause .*web of the group store to pass/);
      expect(said[1]).to.match(/^Rollout jobs is skipped: it holds nobody up .*to be scaled up/);
      await desk.rest();
    }
    expect(states()).to.deep.equal(['Healthy', 'Progressing 1', 'Healthy']);
  });

  it('refuse a suggested command that is pasted twice, or after a new revision', async () => {
    await paused();
    const { revision, next } = await desk.view();
    expect(next[0].command).to.equal(`sluice approve web --group -n shop --revision ${revision} --step 1`);
    const paste = () => order('approve', { revision, step: 1 }, { namespace: 'shop', groupOf: 'web' });
    await paste();
    await desk.rest();
    expect((await rejection(paste())).message).to.include('it is at step 2, not 1');
    await push('v3');
    await desk.rest();
    expect((await rejection(paste())).message).to.match(/web: the release is of revision \w+, not/);
    expect(said).to.deep.equal([]);
  });

  it('abort a group that the controller aborts meanwhile', async () => {
    await paused();
    beforeWrite(() => one('web', 'abort').then(() => desk.rest()));
    await order('abort');
    expect(said.filter((line) => line.endsWith('is aborted already.'))).to.have.length(3);
  });

  it('try the other members after a write that fails, and say for which it is done', async () => {
    await paused();
    const denial =
      'admission webhook "approvers.sluice.dev" denied the request: ann may not approve a step of Rollout/api';
    beforeWrite(() => Promise.reject(new ApiError(403, 'Forbidden', denial)));
    expect((await rejection(order('approve'))).message).to.equal(
      'cannot approve the group store: it is done only for jobs, web\nRollout api: ann may not approve a step of Rollout/api',
    );
    await desk.rest();
    expect(states()).to.deep.equal(['AwaitingApproval 1', 'AwaitingGroup 1', 'AwaitingGroup 1']);
  });

  for (const [cause, abort] of Object.entries({
    'one member': () => one('jobs', 'abort'),
    all: () => order('abort'),
  })) {
    for (const delayMs of [0, 1500]) {
      it(`retry every member ${delayMs} ms after an abort of ${cause}`, async () => {
        await paused();
        await order('approve');
        await desk.rest();
        await abort();
        if (delayMs > 0) await desk.sleep(delayMs);
        slowLists();
        // The controller sees each retry before the next is written.
        await desk.withController(() => order('retry'));
        await desk.rest();
        expect(states()).to.deep.equal(all('AwaitingApproval 1'));
      });
    }
  }

  it('retry a member that has yet to follow an abort', async () => {
    let stale;
    const wrap = (cluster) =>
      Object.assign(Object.create(cluster), {
        find: (type, key) =>
          cluster.find(type, key).map((each) => (each.metadata.uid === stale?.metadata.uid ? stale : each)),
      });
    await paused({ wrap });
    stale = rolloutOf('api');
    await one('api', 'abort');
    await desk.rest();
    expect(states()).to.deep.equal(['Aborted 1', 'AwaitingApproval 1', 'AwaitingApproval 1']);
    stale = undefined;
    desk.simulator.crash(0);
    slowLists();
    await order('retry');
    await desk.rest();
    expect(states()).to.deep.equal(all('AwaitingApproval 1'));
  });

  it('retry a member whose release had yet to begin at the abort', async () => {
    let late;
    const wrap = (cluster) =>
      Object.assign(Object.create(cluster), {
        write: (write) =>
          late && write.name.name === 'jobs' ? Promise.reject(new Error('late')) : cluster.write(write),
      });
    await paused({ names: ['api', 'web'], wrap });
    late = true;
    await push('v2', ['jobs']);
    await one('api', 'abort');
    await desk.sleep(20_000);
    expect(states()).to.deep.equal(['Aborted 1', 'Healthy', 'Aborted 1']);
    late = false;
    desk.simulator.crash(0);
    slowLists();
    await order('retry');
    await desk.rest();
    expect(states()).to.deep.equal(all('AwaitingApproval 1'));
  });

  it('retry the rest after a fix to the member that failed', async () => {
    await paused();
    await one('api', 'abort');
    await desk.rest();
    await push('v3', ['api']);
    await desk.rest();
    await order('retry');
    expect(said[0]).to.match(/^Rollout api is skipped: revision \w+ is not aborted/);
    await desk.rest();
    expect(states()).to.deep.equal(all('AwaitingApproval 1'));
  });

  it('fail a wait once the others have followed an abort, and name the first everywhere', async () => {
    await paused();
    await one('api', 'abort');
    slowLists(2);
    const { kind, members } = await look('end', 60);
    expect(kind).to.equal('failed');
    expect(members.slice(1).join()).to.match(
      /^Rollout jobs: .* goes back with Rollout api.*Rollout web: .* goes back with Rollout api/,
    );
    await desk.rest();
    const view = await desk.view();
    expect(view).to.include({ abortedWith: 'api' });
    expect(view.next.map(({ command }) => command.split(' -n')[0])).to.include('sluice retry web --group');
    expect(historyText(view.history, desk.wall).join('\n')).to.match(/Aborted with: +Rollout api of its group/);
  });

  it('fail a wait for a member whose workload is gone, and name the others', async () => {
    await paused();
    desk.store.delete(DEPLOYMENTS, nameOf('jobs'), {});
    await desk.rest();
    const { kind, members } = await look('approval');
    expect([kind, members[1]]).to.deep.equal(['failed', 'Rollout jobs: Deployment/jobs does not exist']);
    expect(members[2]).to.include('awaits approval');
  });

  it('name a group that does not exist, and a Rollout that has none', async () => {
    desk = await Desk.open({});
    expect((await rejection(order('abort'))).message).to.include(
      'no Rollout in namespace shop has the label sluice.dev/group=store',
    );
    expect((await rejection(order('abort', {}, { namespace: 'shop', groupOf: 'web' }))).message).to.include(
      'web is in no group',
    );
    expect(listText([summaryOf(rolloutOf('web'))], false)[0]).not.to.include('GROUP');
  });

  it('show the members in list, status and the pages, with their text as text', async () => {
    await paused({ names: ['api', 'web'] });
    await push('<b>', ['api']);
    await desk.rest();
    await one('web', 'approve');
    await desk.rest();
    const summaries = MEMBERS.map((name) => summaryOf(rolloutOf(name)));
    expect(listText(summaries, false)[3]).to.match(
      /^web +AwaitingGroup +1\/2 +20% +store +.*Waiting for api of the group store to pass step 1$/,
    );
    const view = await desk.view();
    expect(statusText(view, desk.wall).join('\n')).to.match(
      /\nGroup store\n +api +AwaitingApproval +1\/2 .*\n +jobs +Healthy +- /,
    );
    for (const { body } of [rolloutPage(view, [], desk.wall), listPage(summaries, desk.wall)])
      expect(body.text)
        .to.include('href="/rollouts/shop/api"')
        .and.include('store')
        .and.include('web:&#60;b&#62;')
        .and.not.include('<b>');

    const { list } = desk.client;
    desk.client.list = (type, scope) =>
      type === ROLLOUTS ? Promise.reject(new ApiError(403, 'Forbidden', 'no')) : list(type, scope);
    expect((await desk.view()).caveats).to.include('You may not list rollouts, so the rest of its group is not shown.');
  });
});

describe('--group', () => {
  const { sluice } = useBuiltCli();

  it('takes one name, and only the value of a label', () => {
    expect(sluice(['approve']).stderr).to.include('give the name of a Rollout, or --group');
    expect(sluice(['wait', 'web', '--group', 'store']).stderr).to.include('not both names');
    expect(sluice(['abort', '--group', 'a,b=c']).stderr).to.include('Expected the value of the label sluice.dev/group');
  });
});
