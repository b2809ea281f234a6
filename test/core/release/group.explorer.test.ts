import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { repeatedScenario as scenario } from '../../support/explorer/explore.js';
import { FALLIBLE, group, routedGroup } from '../../support/explorer/group/group-run.js';
import { STEPS } from '../../support/explorer/group/member.js';
import { tagOf } from '../../support/explorer/promises.js';

const all = (outcomes) => ({ web: outcomes, api: outcomes, worker: outcomes });
const unattended = { steps: STEPS.map((step) => ({ ...step, pause: { duration: 1 } })) };
const threeSteps = { replicas: 4, steps: [...STEPS, { replicas: 3, traffic: '70%' }] };

/** Every member is at its first pause, and faults strike from there. */
async function begin(run, members) {
  await run.upgrade('v2', members);
  await run.rest();
  run.exploreFromHere();
}

/** Faults strike until the group has come to rest. */
async function settle(run) {
  await run.rest();
  run.exploreUpToHere();
}

function expectWait(member, message) {
  expect(member.status.waitingFor).to.include({ reason: 'Group', message });
}

function expectBackWith(member, name, how = 'aborted') {
  expect(member.status.message).to.include(`goes back with Rollout ${name} of its group, which was ${how}`);
  expect(member.status.history[0]).to.include({ outcome: 'Aborted', abortedWith: name });
}

describe('explorer: the members of a group move in step', () => {
  scenario(
    'although one is slow',
    routedGroup({ web: unattended, api: unattended, worker: unattended }),
    async (run) => {
      await run.upgrade('v2', [run.web, run.api]);
      await run.worker.deploy('slow');
      await run.finish();
      run.expectOutcomes(all('Promoted'));
    },
  );

  const kinds = {
    web: { style: 'blueGreen', routed: true },
    api: { style: 'cloneSet' },
    worker: { style: 'daemonSet' },
  };
  scenario('in blue-green, in a CloneSet and in a DaemonSet', group(kinds), async (run) => {
    await begin(run);
    await run.approveAtRest(run.web);
    await run.rest();
    expectWait(run.web, 'api and worker of the group shop to pass step 1');
    expect(run.web.status).to.include({ currentStepIndex: 1, currentStepState: 'StepReady' });
    await run.approveAtRest(run.api, run.worker);
    await settle(run);
    await run.finish();
    run.expectOutcomes(all('Promoted'));
  });

  scenario('and wait for a template that is held but not yet in the cache', group(), async (run) => {
    await run.upgrade('v2');
    await run.web.promote();
    await run.api.promote();
    await settle(run);
    expectWait(run.web, 'worker of the group shop to pass step 2');
  });

  scenario('and do not wait for one with no change', group(), async (run) => {
    await begin(run, [run.web, run.api]);
    await run.approveAtRest(run.web, run.api);
    await settle(run);
    await run.finish();
    run.expectOutcomes({ ...all('Promoted'), worker: '' });
  });

  scenario('and do not wait for one with no pods', group(), async (run) => {
    run.api.scale(0);
    await run.sleep(6000);
    await begin(run);
    await run.approveAtRest(run.web, run.worker);
    await settle(run);
    expect([run.web, run.worker].map(({ status }) => status.currentStepIndex)).to.deep.equal([2, 2]);
    await run.web.abort();
    await run.rest();
    expectBackWith(run.api, 'web');
  });

  scenario(
    'but one with fewer steps is promoted sooner, and stays so',
    group({ api: { steps: [STEPS[0]] } }),
    async (run) => {
      await begin(run);
      await run.approveAtRest(run.api, run.web);
      await run.rest();
      expectWait(run.api, 'worker of the group shop to pass step 1');
      await run.approveAtRest(run.worker);
      await settle(run);
      await run.web.abort();
      await run.finish();
      run.expectOutcomes({ ...all('Aborted'), api: 'Promoted' });
    },
  );

  scenario('when one jumps ahead', group({ web: threeSteps, api: threeSteps, worker: threeSteps }), async (run) => {
    await begin(run, [run.web, run.api]);
    run.api.jump(3);
    await run.rest();
    expectWait(run.api, 'web of the group shop to pass step 2');
    await run.worker.deploy('v2');
    run.web.jump(3);
    await settle(run);
    expectWait(run.web, 'worker of the group shop to pass step 2');
    await run.finish();
    run.expectOutcomes(all('Promoted'));
  });

  scenario('when a promotion is withdrawn', group(), async (run) => {
    await begin(run);
    await run.api.promote();
    await run.rest();
    await run.api.annotate('promote', undefined);
    await run.approveAtRest(run.web, run.worker);
    await settle(run);
    expectWait(run.web, 'api of the group shop to pass step 1');
  });

  for (const name of ['api', 'worker'])
    scenario(`when ${name} is scaled up while its promotion waits`, group(), async (run) => {
      await begin(run);
      await run[name].promote();
      await run.rest();
      // Kubernetes adds new pods beyond a partition until that has followed.
      run[name].exposureUntil = run.now + 30_000;
      run[name].scale(5);
      await run.sleep(31_000);
      await settle(run);
      expect(run[name].pods.map(tagOf).sort().join()).to.equal('v1,v1,v1,v1,v2');
    });

  const others = { cart: { group: 'other' }, blog: { namespace: 'elsewhere' } };
  scenario('with no regard for another group, or for their label in another namespace', group(others), async (run) => {
    await run.upgrade('v2', [run.web, run.api, run.cart, run.blog]);
    await run.approveAtRest(run.web, run.api);
    await run.rest();
    expect(run.web.status.currentStepIndex).to.equal(2);
    run.exploreFromHere();
    await run.web.abort();
    await settle(run);
    await run.finish();
    run.expectOutcomes({ web: 'Aborted', api: 'Aborted', cart: 'Promoted', blog: 'Promoted' });
  });

  scenario('unless there are more than 50', group(), async (run) => {
    const { rollout } = run.api.manifests;
    const idle = Array.from({ length: 48 }, (_, index) => ({ ...rollout.metadata, name: `idle-${index}` }));
    for (const metadata of idle) {
      const spec = {
        ...rollout.spec,
        disabled: true,
        workloadRef: { ...rollout.spec.workloadRef, name: metadata.name },
      };
      run.store.create({ ...rollout, metadata, spec });
    }
    await run.rest();
    run.exploreFromHere();
    await run.api.deploy('v2');
    await settle(run);
    const stalled = run.api.status.conditions.find(({ type }) => type === 'Stalled');
    expect(stalled).to.include({ status: 'True', reason: 'GroupTooLarge' });
    expect(stalled.message).to.include('the group shop has more than 50 members');
    expect(run.api.pods.filter(({ spec }) => spec.containers[0].image === 'api:v2')).to.have.length(0);
    await run.simulator.edit(ROLLOUTS, idle[0], ({ metadata }) => (metadata.labels = {}));
    await run.rest();
    expect(run.api.waitsFor).to.equal('Approval');
  });
});

describe('explorer: the members of a group fail together', () => {
  scenario('when one fails a check, and the next upgrade goes through', routedGroup({ api: FALLIBLE }), async (run) => {
    await run.upgrade('v2');
    await run.approveAtRest(...run.members);
    await run.approveAtRest(run.web, run.worker);
    await run.rest();
    run.exploreFromHere();
    run.api.failCheck();
    await settle(run);
    for (const member of [run.web, run.worker]) expectBackWith(member, 'api');
    expect(run.api.status.history[0].members.map(({ name }) => name)).to.have.members(['web', 'worker']);
    await run.upgrade('v3');
    await run.rest();
    expect(run.members.map(({ waitsFor }) => waitsFor)).to.deep.equal(Array(3).fill('Approval'));
  });

  scenario(
    "when one's last hook fails after the others have passed everything",
    group({ api: FALLIBLE }),
    async (run) => {
      await run.upgrade('v2');
      await run.approveAtRest(...run.members);
      await run.rest();
      run.exploreFromHere();
      run.api.failHook();
      await run.approveAtRest(...run.members);
      await run.finish();
      run.expectOutcomes(all('Aborted'));
    },
  );

  const impatient = { strategy: { abortOnDeadline: true, progressDeadlineSeconds: 30 } };
  scenario(
    'when one misses its deadline, which waiting does not',
    group({ web: impatient, api: impatient }),
    async (run) => {
      await run.upgrade('v2', [run.web, run.worker]);
      await run.approveAtRest(run.web);
      await run.sleep(60_000);
      expectWait(run.web, 'worker of the group shop to pass step 1');
      run.exploreFromHere();
      run.api.mayFail = true;
      await run.api.deploy('miss');
      await run.finish();
      expectBackWith(run.web, 'api');
    },
  );

  scenario('when one is reverted, and the same templates come again', group(), async (run) => {
    await begin(run);
    await run.api.revert();
    await settle(run);
    expectBackWith(run.web, 'api', 'reverted');
    await run.upgrade('v1');
    await run.rest();
    await run.upgrade('v2');
    await run.finish();
    run.expectOutcomes({ ...all('Aborted Promoted'), api: 'RolledBack Promoted' });
  });

  scenario(
    'when one rolls back in batches, which waits for nobody',
    group({ web: { style: 'statefulSet' } }),
    async (run) => {
      await run.web.edit(
        ROLLOUTS,
        ({ metadata }) => (metadata.annotations = { 'rollouts.kruise.io/rollback-in-batch': 'true' }),
      );
      await begin(run);
      await run.web.revert();
      await settle(run);
      expect(run.web.status.position.spared).to.equal(2);
      expectBackWith(run.api, 'web', 'reverted');
      await run.api.retry();
      await run.approveAtRest(run.web);
      await run.rest();
      expect(run.web.status.currentStepIndex).to.equal(2);
    },
  );

  scenario('even one that is paused, with a newer template waiting', group(), async (run) => {
    await begin(run);
    await run.web.edit(ROLLOUTS, ({ spec }) => (spec.strategy.paused = true));
    await run.sleep(6000);
    await run.web.deploy('v3');
    await run.api.abort();
    await run.finish();
    expect(run.web.outcomes).to.deep.equal(['Superseded', 'Aborted']);
  });

  scenario(
    'even one that has just got a newer template',
    group({ web: { style: 'partition' } }, { races: true }),
    async (run) => {
      await begin(run);
      await run.web.deploy('v3');
      await run.api.abort();
      await settle(run);
      expect([run.web.releasedTag, run.web.exit]).to.deep.equal(['v3', 'Abort']);
    },
  );

  scenario('with an upgrade and an abort that came while the controller was down', group(), async (run) => {
    run.simulator.crash(30_000);
    await run.upgrade('v2');
    await run.api.abort();
    await run.finish();
    run.expectOutcomes(all('Aborted'));
  });

  /** The controller gets nothing written about `worker` until `meanwhile` is over. */
  const beginsAfter = (meanwhile, check) => async (run) => {
    run.beforeWrite = ({ name }) => {
      if (name.name === 'worker') throw Object.assign(new Error('the API server is busy'), { injected: true });
    };
    await run.upgrade('v2');
    await run.sleep(8000);
    run.exploreFromHere();
    await meanwhile(run, () => run.sleep(15_000));
    expect(run.worker.status.position).to.equal(undefined);
    run.beforeWrite = undefined;
    await settle(run);
    check(run);
  };

  scenario(
    "even one whose release begins only after another's abort has ended and a fix has come",
    group(),
    beginsAfter(
      async (run, pass) => {
        await run.api.abort();
        await pass();
        expect(run.api.status.phase).to.equal('Degraded');
        await run.api.deploy('v3');
        await pass();
      },
      (run) => expectBackWith(run.worker, 'api'),
    ),
  );

  scenario(
    'and name the first of two that have failed',
    group({ cart: {} }),
    beginsAfter(
      async (run, pass) => {
        await run.cart.revert();
        await run.until('the revert', () => run.cart.outcomes.length > 0 && run.api.exit === 'Abort');
        await run.api.retry();
        await pass();
        await run.api.abort();
        await pass();
      },
      (run) => expectBackWith(run.worker, 'cart', 'reverted'),
    ),
  );

  scenario('but not one whose template comes after the abort', group(), async (run) => {
    await begin(run, [run.web, run.api]);
    await run.api.abort();
    await run.until('the abort', () => run.api.exit === 'Abort');
    await run.worker.deploy('v2');
    await settle(run);
    await run.finish();
    run.expectOutcomes({ ...all('Aborted'), worker: 'Promoted' });
  });

  scenario('but not for an old abort, when its Rollout is enabled again', group(), async (run) => {
    await begin(run, [run.api]);
    await run.api.abort();
    await run.rest();
    await run.api.disable();
    await run.web.deploy('v2');
    await run.rest();
    run.exploreFromHere();
    await run.api.disable(false);
    await settle(run);
    expect(run.web.waitsFor).to.equal('Approval');
  });

  scenario('but not for a hold that had nothing to release', group(), async (run) => {
    await begin(run, [run.web]);
    run.simulator.crash(10_000);
    await run.api.deploy('v2');
    await run.api.revert();
    await settle(run);
    expect(run.web.waitsFor).to.equal('Approval');
  });
});
