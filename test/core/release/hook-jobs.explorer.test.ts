import { expect } from 'chai';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { CRON_JOBS, JOBS, PODS } from '../../../src/core/objects/kinds.js';
import { mainScenario, play, scenario, scenarioAbout } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { cronJob, jobsRun, payloadOf } from '../../support/explorer/hook-jobs.js';
import { strategyIn } from '../../support/sample.js';

const STEP = { replicas: 1, traffic: '20%' };
const hook = (when, more) => ({ name: when.toLowerCase(), when, job: { cronJobName: 'test' }, ...more });
const [FAILS, HANGS] = [{ runMs: 1000, exitCode: 1 }, { runMs: 100_000_000 }];

const LINGERING = {
  spec: {
    restartPolicy: 'Never',
    containers: [{ name: 'test', image: 'test:job', lifecycle: { preStop: { sleep: { seconds: 20 } } } }],
  },
};

function withJobs(hooks, { strategy, spec, ...options } = {}) {
  const edit = (manifests) => (manifests.cronJob = cronJob('test', spec));
  return {
    steps: [STEP],
    strategy: { hooks, ...strategy },
    external: (run) => new RecordingExternal(run),
    edit,
    ...options,
  };
}

const once = (title, options, script) => it(title, () => play({ options, script }));
const story = (run) => jobsRun(run).map(({ when, step, outcome }) => [when, step, outcome].filter(Boolean).join(' '));
const jobRuns = (run) => run.until('a Job', () => run.store.list(JOBS)[0]?.status?.active);
const aborted = (run) => run.until('the abort', ({ phase }) => phase === 'Degraded');
const cronJobName = (run) => ({ ...run.name, name: 'test' });

/** A `wrap` under which the API server refuses this verb for Jobs. */
function refusing(verb) {
  const refusal = Object.assign(new ApiError(403, 'Forbidden', 'exceeded quota'), { injected: true });
  return (cluster) =>
    Object.assign(Object.create(cluster), {
      write: (write) =>
        write.type.kind === 'Job' && write.verb === verb ? Promise.reject(refusal) : cluster.write(write),
    });
}

describe('Jobs as hooks, under faults', () => {
  const POINTS = ['BeforeRelease', 'BeforeStep', 'BeforeTraffic', 'AfterStep', 'BeforePromotion', 'Cleanup'];
  // With a time to live of 0, Kubernetes would remove a result before a controller that is down had seen it.
  const all = withJobs(
    POINTS.map((when) => hook(when, when === 'Cleanup' && { deadlineSeconds: 100_000 })),
    { spec: { ttlSecondsAfterFinished: 0 } },
  );
  scenarioAbout('hooks', 'runs each exactly once, and leaves none', all, async (run) => {
    await run.reachPause('v2', 1);
    run.approve();
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
    expect(story(run)).to.deep.equal([
      'BeforeRelease',
      'BeforeStep 1',
      'BeforeTraffic',
      'AfterStep 1',
      'BeforePromotion',
      'Cleanup Promoted',
    ]);
  });

  mainScenario(
    'aborts at one failure past the limit, with no user near the canary',
    withJobs([hook('BeforeTraffic', { failureLimit: 1 })]),
    async (run) => {
      run.simulator.jobRun = () => FAILS;
      await run.deploy('v2');
      await run.until('the new pod', () => run.pods('v2').length > 0);
      run.exploreFromHere();
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
      expect(jobsRun(run).map(({ newPodReady }) => newPodReady)).to.deep.equal([true, true]);
      expect(run.writes.filter(({ type }) => type.kind === 'HTTPRoute')).to.deep.equal([]);
      const [{ metadata }, ...others] = run.store.list(JOBS);
      expect(others).to.deep.equal([]);
      expect(run.status.history[0].reason).to.include(
        `failed BeforeTraffic hook beforetraffic 2 times: Job/${metadata.name} ended with BackoffLimitExceeded`,
      );
    },
  );

  scenario(
    'removes the failed Job at a retry, which starts with no failure',
    withJobs([hook('BeforeStep', { failureLimit: 0 })]),
    async (run) => {
      run.simulator.jobRun = () => FAILS;
      await run.deploy('v2');
      await aborted(run);
      run.simulator.jobRun = () => ({});
      await run.annotate('abort', undefined);
      await run.pausedAt(1);
      run.approve();
      await run.expectEnd('v2', { outcomes: ['Aborted', 'Promoted'] });
      expect(story(run)).to.have.length(2);
    },
  );

  const EXITS = {
    'an abort': [(run) => run.abort(), 'v1', true],
    'a revert': [(run) => run.deploy('v1'), 'v1'],
    'a promotion': [(run) => run.promote(), 'v2'],
    'a deletion': [(run) => run.delete('rollout'), 'v2'],
    'a deletion in the foreground': [(run) => run.delete('rollout', 'Foreground'), 'v2'],
    'the disabling of the Rollout': [(run) => run.disable(), 'v2'],
    'the deletion of the workload': [(run) => run.delete('workload'), undefined],
  };
  const hangsUntilCleanup = (pod) => (payloadOf(pod).when === 'Cleanup' ? {} : HANGS);
  const smokeAndCleanup = [hook('BeforeTraffic', { failureLimit: 0 }), hook('Cleanup', { deadlineSeconds: 100_000 })];
  for (const [exit, [take, tag, held]] of Object.entries(EXITS)) {
    scenarioAbout(
      'hooks',
      `removes a running Job at ${exit}, before Cleanup`,
      withJobs(smokeAndCleanup),
      async (run) => {
        run.simulator.jobRun = hangsUntilCleanup;
        await run.deploy('v2');
        await jobRuns(run);
        run.exploreFromHere();
        await take(run);
        await run.expectEnd(tag, { held });
        expect(jobsRun(run).map(({ when }) => when)).to.deep.equal(['BeforeTraffic', 'Cleanup']);
      },
    );
  }

  scenario("removes a running Job before a newer revision's", withJobs(smokeAndCleanup.slice(0, 1)), async (run) => {
    run.simulator.jobRun = (pod) => (payloadOf(pod).images[0] === 'web:v2' ? HANGS : {});
    await run.deploy('v2');
    await jobRuns(run);
    await run.reachPause('v3', 1);
    expect(jobsRun(run).map(({ images }) => images[0])).to.deep.equal(['web:v2', 'web:v3']);
  });

  scenarioAbout(
    'hooks',
    'removes the Job of a hook that leaves the spec',
    withJobs([hook('BeforeStep')]),
    async (run) => {
      run.simulator.jobRun = () => HANGS;
      await run.deploy('v2');
      await jobRuns(run);
      await run.edit('rollout', (rollout) => (strategyIn(rollout).hooks = []));
      await run.pausedAt(1);
      await run.rest();
      expect([run.store.list(JOBS), run.status.hooks]).to.deep.equal([[], undefined]);
    },
  );

  scenario(
    'takes a timeout for a failure, and waits for the pod of an older Kubernetes',
    withJobs([hook('BeforeStep', { failureLimit: 1, timeoutSeconds: 5 })]),
    async (run) => {
      Object.assign(run.simulator, { jobRun: () => HANGS, jobsEndEarly: true });
      await run.deploy('v2');
      await aborted(run);
      expect(run.status.message).to.include('ended with DeadlineExceeded');
      expect(story(run)).to.have.length(2);
    },
  );

  scenario(
    'takes a Job that someone deletes for a failure',
    withJobs([hook('BeforeStep', { failureLimit: 0 })]),
    async (run) => {
      run.simulator.jobRun = () => HANGS;
      await run.deploy('v2');
      await run.until('the Job in status', ({ hooks }) => hooks?.[0].job?.uid);
      run.simulator.store.delete(JOBS, run.store.list(JOBS)[0].metadata);
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
      expect(run.status.message).to.include('was deleted before it ended');
    },
  );

  scenario(
    'aborts for a Job that fails while the release is frozen',
    withJobs([hook('BeforeStep', { failureLimit: 0 })]),
    async (run) => {
      run.simulator.jobRun = () => ({ ...FAILS, runMs: 20_000 });
      await run.deploy('v2');
      await jobRuns(run);
      await run.edit('rollout', ({ spec }) => (spec.strategy.paused = true));
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
    },
  );

  scenario(
    'runs nothing from a CronJob that has not opted in, and says so before a release',
    withJobs([hook('BeforeStep', { failureLimit: 0 })]),
    async (run) => {
      const label = (value) =>
        run.simulator.edit(
          CRON_JOBS,
          cronJobName(run),
          ({ metadata }) => (metadata.labels = { 'sluice.dev/hook-job': value }),
        );
      await label('false');
      await run.rest();
      expect(run.condition('Stalled').message).to.equal(
        'there is no CronJob/test with the label sluice.dev/hook-job=true, for hook beforestep',
      );
      await run.deploy('v2');
      await run.rest();
      expect([story(run), run.tags()]).to.deep.equal([[], ['v1', 'v1']]);
      await label('true');
      await run.pausedAt(1);
    },
  );

  once(
    'counts no failure for a Job that the API server refuses',
    withJobs([hook('BeforeStep', { failureLimit: 0 })], { wrap: refusing('create') }),
    async (run) => {
      await run.deploy('v2');
      await run.sleep(100_000);
      expect(run.status.message).to.match(/does not allow a request to create Job.*exceeded quota/);
      await run.deploy('v1');
      await run.expectEnd('v1', { outcomes: ['RolledBack'] });
    },
  );

  for (const when of ['BeforeTraffic', 'DuringStep']) {
    scenario(
      `removes the Job of ${when} at a scaling to 0, and runs it again`,
      withJobs([hook(when, { failureLimit: 0 })]),
      async (run) => {
        run.simulator.jobRun = () => ({ ...FAILS, runMs: 20_000 });
        await run.deploy('v2');
        await jobRuns(run);
        run.scale(0);
        await run.sleep(60_000);
        expect([run.status.phase, run.store.list(JOBS)]).to.deep.equal(['Progressing', []]);
        run.scale(2);
        await aborted(run);
        expect(story(run)).to.have.length(2);
      },
    );
  }

  scenario(
    'waits for the Job of one step to go, before that of the step jumped to',
    withJobs([hook('AfterStep')], {
      steps: [STEP, { ...STEP, traffic: '50%', pause: { duration: 0 } }],
      spec: { template: LINGERING },
    }),
    async (run) => {
      run.simulator.jobRun = (pod) => (payloadOf(pod).step === 1 ? HANGS : {});
      await run.reachPause('v2', 1);
      run.approve();
      await jobRuns(run);
      run.jump(2);
      await run.expectEnd('v2');
      expect(story(run)).to.deep.equal(['AfterStep 1', 'AfterStep 2']);
    },
  );

  const cleanup = [hook('Cleanup', { deadlineSeconds: 40 })];
  once("times a Cleanup Job by its own clock, which need not be the API server's", withJobs(cleanup), async (run) => {
    run.simulator.clock.skew = 3_600_000;
    run.delete('rollout');
    await run.rest();
    expect(run.reports.filter(({ kind }) => kind === 'job').map(({ failed }) => failed)).to.deep.equal([false]);
  });

  const STUCK = {
    'keeps failing': [{}, (run) => (run.simulator.jobRun = () => FAILS)],
    'never ends': [{}, (run) => (run.simulator.jobRun = () => HANGS)],
    'is never started': [{ spec: { suspend: true } }],
    'has no CronJob': [{}, (run) => run.store.delete(CRON_JOBS, cronJobName(run))],
    'may not be created': [{ wrap: refusing('create') }],
    'may not be deleted': [{ wrap: refusing('delete') }, (run) => (run.simulator.jobRun = () => FAILS)],
  };
  for (const [trouble, [options, arrange]] of Object.entries(STUCK)) {
    once(`lets the Rollout go, and warns, if its Cleanup Job ${trouble}`, withJobs(cleanup, options), async (run) => {
      arrange?.(run);
      run.delete('rollout');
      await run.sleep(35_000);
      expect(run.get('rollout')).not.to.equal(undefined);
      await run.sleep(45_000);
      expect(run.get('rollout')).to.equal(undefined);
      expect(run.reports.filter(({ reason }) => reason === 'CleanupAbandoned')).to.have.length(1);
      if (trouble === 'may not be deleted') run.simulator.store.delete(JOBS, run.store.list(JOBS)[0].metadata);
    });
  }

  once(
    'ends an exit at the progress deadline beside a pod that will not go',
    withJobs([hook('BeforeStep')], { strategy: { progressDeadlineSeconds: 60 } }),
    async (run) => {
      run.simulator.jobRun = () => HANGS;
      await run.deploy('v2');
      await jobRuns(run);
      const { metadata } = run.store.list(PODS).find((pod) => pod.metadata.labels['job-name']);
      const hold = (finalizers) => run.tamper(PODS, metadata, (pod) => (pod.metadata.finalizers = finalizers));
      await hold(['example.com/stuck']);
      await run.deploy('v1');
      await run.sleep(50_000);
      expect(run.status.waitingFor.reason).to.equal('HookJob');
      await run.sleep(20_000);
      expect(run.status.phase).to.equal('Healthy');
      await hold([]);
    },
  );
});
