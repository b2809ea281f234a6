import { expect } from 'chai';
import { JOBS } from '../../../src/core/objects/kinds.js';
import { play, scenario, scenarioAbout } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { cronJob, jobsRun } from '../../support/explorer/hook-jobs.js';
import { tagOf } from '../../support/explorer/promises.js';
import { PROVIDERS } from '../../support/providers.js';
import { strategyIn, TWO_STEPS } from '../../support/sample.js';

const STYLES = [
  ...['canary', 'partition', 'blueGreen', 'statefulSet', 'daemonSet'],
  ...['cloneSet', 'blueGreenCloneSet', 'advancedStatefulSet', 'advancedDaemonSet'],
];
const hook = (when, more) => ({ name: when.toLowerCase(), when, url: 'http://hook.shop.svc', ...more });
const unattended = (step) => ({ ...step, pause: { duration: 0 } });

function hooked(hooks, { strategy, ...options } = {}) {
  const external = (run) => new RecordingExternal(run);
  return { steps: TWO_STEPS.slice(0, 1), strategy: { hooks, ...strategy }, external, ...options };
}

const once = (title, options, script) => it(title, () => play({ options, script }));
const aborted = (run) => run.until('the abort', ({ phase }) => phase === 'Degraded');
const served = (run) => run.simulator.proxy.deliveries().map(({ pod }) => pod && tagOf(pod));

describe('a failureLimit, under faults', () => {
  for (const when of ['BeforeRelease', 'BeforeStep', 'BeforeTraffic', 'AfterStep', 'BeforePromotion']) {
    const options = hooked([hook(when, { failureLimit: 2 })], { steps: [unattended(TWO_STEPS[0])] });
    scenarioAbout('hooks', `aborts at the third failure of ${when}`, options, async (run) => {
      run.external.refuses = () => true;
      await run.deploy('v2');
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
      expect(run.status.message).to.include(
        `web:v2 failed ${when} hook ${when.toLowerCase()} 3 times: it answered 503`,
      );
      // A crash can lose an answer, and then the request is repeated.
      expect(run.external.calls.length).to.be.within(3, run.disturbed ? 4 : 3);
    });
  }

  for (const [failureLimit, outcome] of [
    [1, 'Aborted'],
    [2, 'Promoted'],
  ]) {
    const options = hooked([hook('BeforeStep', { failureLimit })], { steps: TWO_STEPS.map(unattended) });
    once(
      `of ${failureLimit} counts over the release, which is ${outcome} with one failure in each step`,
      options,
      async (run) => {
        run.external.refuses = ({ step }) => !run.external.calls.some((call) => call.step === step);
        await run.deploy('v2');
        await run.rest();
        expect(run.status.history[0].outcome).to.equal(outcome);
      },
    );
  }

  once("does not count the API server's errors", hooked([hook('BeforeStep', { failureLimit: 0 })]), async (run) => {
    Object.assign(run.external, { refuses: () => run.external.calls.length < 3, unsent: true });
    await run.reachPause('v2', 1);
  });

  const three = ['20%', '50%', '80%'].map((traffic) => ({ replicas: 1, traffic }));
  once(
    'is asked about a step that an edit has given the number of one that passed',
    hooked([hook('AfterStep')], { steps: three }),
    async (run) => {
      await run.reachPause('v2', 2);
      await run.edit('rollout', (rollout) => strategyIn(rollout).steps.shift());
      await run.pausedAt(1);
      run.approve();
      await run.pausedAt(2);
      expect(run.external.succeeded.map(({ weight }) => weight)).to.deep.equal([20, 50]);
    },
  );

  once(
    'is not forgotten through a promotion that comes with the answer',
    hooked([hook('AfterStep', { failureLimit: 0 })]),
    async (run) => {
      run.external.refuses = () => true;
      await run.reachPause('v2', 1);
      run.approve();
      await run.until('the failure', ({ hooks }) => hooks?.[0].state === 'Failed');
      await run.promote();
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
    },
  );
});

describe('a BeforeTraffic hook, under faults', () => {
  /** The hook fails for a while. Until it passes, no user may have reached a new pod. */
  async function passesUnexposed(run, start = () => run.deploy('v2')) {
    let exposed = false;
    run.external.refuses = () => true;
    await start();
    const began = run.now;
    await run.until('two calls', () => {
      exposed ||= served(run).includes('v2');
      return run.external.calls.length >= 2 && run.now > began + 10_000;
    });
    expect(exposed, 'users have reached a new pod').to.equal(false);
    expect(run.external.calls[0]).to.deep.include({
      stableService: 'web',
      canaryService: 'web-canary',
      images: ['web:v2'],
    });
    const slice = run.store.get(
      { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' },
      { ...run.name, name: 'web-canary' },
    );
    expect(slice.endpoints.map(({ conditions }) => conditions.ready)).to.include(true);
    run.external.refuses = () => false;
    await run.pausedAt(1);
    await run.until('users to reach a new pod', () => served(run).includes('v2'));
  }

  for (const style of STYLES) {
    const options = hooked([hook('BeforeTraffic')], { style, replicas: 4, steps: TWO_STEPS });
    (style === 'canary' ? scenario : once)(
      `is called once in ${style}, between ready pods and traffic`,
      options,
      async (run) => {
        await passesUnexposed(run);
        run.approve();
        await run.pausedAt(2);
        run.jump(1);
        await run.pausedAt(1);
        expect(run.external.story).to.deep.equal(['BeforeTraffic']);
      },
    );
  }

  const byPodCount = [{ replicas: 1 }, { replicas: 2, traffic: '50%' }];
  for (const style of ['canary', 'partition', 'statefulSet'])
    scenario(
      `keeps users off a first step that only counts pods, in ${style}`,
      hooked([hook('BeforeTraffic')], { style, replicas: 4, steps: byPodCount }),
      async (run) => {
        await passesUnexposed(run);
        run.expectRoutingAsAuthored();
      },
    );

  for (const provider of Object.keys(PROVIDERS).filter((each) => !PROVIDERS[each]('web').strategy))
    for (const steps of [TWO_STEPS, byPodCount])
      once(
        `keeps users off with ${provider}, for a step ${steps[0].traffic ? 'with' : 'without'} traffic`,
        hooked([hook('BeforeTraffic')], { provider, steps }),
        passesUnexposed,
      );

  for (const [kind, steps] of Object.entries({ traffic: TWO_STEPS, 'no traffic': byPodCount })) {
    scenario(
      `is not skipped if it comes just after the template, for a step with ${kind}`,
      hooked([], { steps, replicas: 4 }),
      (run) =>
        passesUnexposed(run, async () => {
          run.isBroken = (pod) => tagOf(pod) === 'v2';
          await run.deploy('v2');
          await run.until('a new pod', () => run.pods('v2').length > 0);
          await run.edit('rollout', (rollout) => (strategyIn(rollout).hooks = [hook('BeforeTraffic')]));
          await run.sleep(12_000);
          run.isBroken = () => false;
          run.simulator.controlPlane.kubelet.wake();
        }),
    );
  }

  once('takes no traffic away if it is added later', hooked([], { steps: TWO_STEPS }), async (run) => {
    await run.reachPause('v2', 1);
    await run.edit('rollout', (rollout) => (strategyIn(rollout).hooks = [hook('BeforeTraffic')]));
    run.approve();
    await run.pausedAt(2);
    expect(run.external.calls).to.deep.equal([]);
  });

  const whole = { style: 'partition', replacesPods: true, steps: [{ replicas: 2, traffic: '50%' }] };
  once('holds a first step that would leave no stable pod', hooked([hook('BeforeTraffic')], whole), async (run) => {
    await run.deploy('v2');
    await run.rest();
    expect(run.condition('Stalled').reason).to.equal('NoStablePodLeft');
    expect(run.tags()).to.deep.equal(['v1', 'v1']);
  });
});

describe('a DuringStep hook, under faults', () => {
  const strategy = { analysis: { intervalSeconds: 10, checks: [] } };
  const timed = TWO_STEPS.map((step) => ({ ...step, pause: { duration: 35 } }));

  scenarioAbout(
    'hooks',
    'is called every interval while a step has traffic, and fails nothing',
    hooked([hook('DuringStep')], { strategy, steps: timed }),
    async (run) => {
      run.external.refuses = () => true;
      await run.deploy('v2');
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      const { calls } = run.external;
      expect(calls.filter(({ weight }) => weight === 0)).to.deep.equal([]);
      if (run.disturbed) return;
      expect(calls.map(({ step }) => step).join('')).to.equal('11112222');
      expect(calls[1].at - calls[0].at).to.be.closeTo(10_000, 100);
      expect(new Set(calls.map(({ idempotencyKey }) => idempotencyKey)).size).to.equal(8);
      expect(run.reports.filter(({ reason }) => reason === 'HookFailed')).to.have.length(1);
    },
  );

  once(
    'holds up neither the step nor another hook, and is never sent twice at once',
    hooked([hook('DuringStep'), hook('AfterStep')], { strategy, steps: timed }),
    async (run) => {
      run.external.latencyMs = 100_000;
      await run.deploy('v2');
      await run.until('its call', () => run.external.calls.length > 0);
      run.external.latencyMs = 300;
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      expect(run.external.story).to.deep.equal(['DuringStep 1', 'AfterStep 1', 'AfterStep 2']);
      expect(run.external.calls.at(-1).at - run.external.calls[0].at).to.be.below(100_000);
    },
  );

  scenario(
    'aborts past its failureLimit, even while frozen',
    hooked([hook('DuringStep', { failureLimit: 1 })], { strategy }),
    async (run) => {
      await run.reachPause('v2', 1);
      await run.edit('rollout', ({ spec }) => (spec.strategy.paused = true));
      await run.sleep(25_000);
      run.external.refuses = () => true;
      await aborted(run);
      expect(run.status.message).to.include('web:v2 failed DuringStep hook duringstep 2 times');
      await run.expectEnd('v1', { held: true });
    },
  );

  const thenByPods = [timed[0], { replicas: 2, pause: { duration: 35 } }];
  once(
    'is not called at a step that has no canary Service',
    hooked([hook('DuringStep')], { strategy, steps: thenByPods }),
    async (run) => {
      await run.deploy('v2');
      await run.expectEnd('v2');
      expect(run.external.calls.map(({ step }) => step).join('')).to.equal('1111');
    },
  );

  const load = { name: 'load', when: 'DuringStep', job: { cronJobName: 'load' } };
  const edit = (manifests) => (manifests.cronJob = cronJob('load'));
  scenarioAbout(
    'hooks',
    'runs its Jobs one after another, and leaves none',
    hooked([load], { strategy, steps: timed, edit }),
    async (run) => {
      run.simulator.jobRun = () => ({ runMs: 15_000 });
      await run.deploy('v2');
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      const keys = jobsRun(run).map(({ idempotencyKey }) => idempotencyKey);
      expect(keys).to.deep.equal([...new Set(keys)]);
      if (!run.simulator.clock.skew) expect(keys.length).to.be.within(3, 6);
    },
  );

  once(
    'warns once of a CronJob that is missing',
    hooked([{ ...load, failureLimit: 0 }], { strategy, steps: timed }),
    async (run) => {
      await run.deploy('v2');
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      const warnings = run.reports.filter(({ reason }) => reason === 'HookFailed').map(({ message }) => message);
      expect(warnings).to.have.length(1);
      expect(warnings[0]).to.include('cannot run: there is no CronJob/load');
      expect(run.store.list(JOBS)).to.deep.equal([]);
    },
  );
});
