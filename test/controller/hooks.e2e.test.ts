import { expect } from 'chai';
import { JOBS, PODS } from '../../src/core/objects/kinds.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { strategyIn } from '../support/sample.js';
import { behaviour } from '../support/sandbox/batch-job.js';
import { useSharedCluster } from '../support/scenarios.js';

const [SMOKE, ROLLOUT] = readConfig('samples/smoke-test.yaml').slice(-2);
const { analysis, hooks, steps } = strategyIn(ROLLOUT);

/** The sample's CronJob. The sandbox runs no image, so annotations say what its pod does. */
function cronJob(name, settings) {
  const copy = structuredClone(SMOKE);
  copy.metadata.name = name;
  copy.spec.jobTemplate.spec.template.metadata = { annotations: behaviour(settings) };
  return copy;
}

const smoke = cronJob('smoke', { 'get-service-in': 'SLUICE_CANARY_SERVICE' });
const withCronJobs = (strategy, ...cronJobs) => ({
  replicas: 2,
  steps,
  strategy,
  beforeInstall: (app) => app.apply(cronJobs),
});
const jobPods = (app) => app.list(PODS, 'job-name');

describe('hooks and checks that need no metrics', function () {
  const { scenario } = useSharedCluster(this);

  scenario(
    'a failing smoke Job aborts before any user reaches the canary, and a good revision is promoted',
    withCronJobs({ analysis, hooks }, smoke),
    async (app) => {
      const load = app.load();
      await app.deploy('v2', behaviour({ 'error-rate': 1 }));
      const { message } = await app.ended('Aborted');
      const [job, ...others] = await app.list(JOBS);
      expect(message).to.include(
        `web:v2 failed BeforeTraffic hook smoke: Job/${job.metadata.name} ended with BackoffLimitExceeded`,
      );
      expect([others.length, (await jobPods(app)).length], 'other Jobs, and pods with logs').to.deep.equal([0, 1]);
      expect(app.writes().filter(({ resource }) => resource === 'httproutes')).to.deep.equal([]);

      await app.deploy('v3');
      await app.ended('Aborted', 'Promoted');
      expect([await app.list(JOBS), await jobPods(app)]).to.deep.equal([[], []]);
      await app.expectNothingLost();
      expect([...new Set(load.samples.map(({ body }) => body))]).to.deep.equal(['v1', 'v3']);
      expect(app.writes().filter(({ resource, verb }) => resource === 'jobs' && verb === 'create')).to.have.length(2);
    },
  );

  scenario(
    'a crash loop aborts at the restart that breaks the limit',
    { replicas: 2, strategy: { analysis } },
    async (app) => {
      app.load();
      await app.deploy('v2', behaviour({ 'crash-after-seconds': 0, 'exit-code': 3, 'crash-times': 2 }));
      expect((await app.ended('Aborted')).message).to.match(
        /^web:v2 failed check crashes: pod web-\S+ restarted 2 times, with 1 tolerated: container web ended with Error, exit code 3/,
      );
      await app.expectNoCanary();
      await app.expectNothingLost();
    },
  );

  const hanging = [
    { name: 'load', when: 'DuringStep', job: { cronJobName: 'load' } },
    { name: 'tidy', when: 'Cleanup', job: { cronJobName: 'tidy' } },
  ];
  scenario(
    'a deletion in the foreground removes a running Job, and waits for that of Cleanup',
    {
      ...withCronJobs({ hooks: hanging }, cronJob('load', { 'run-seconds': 3600 }), cronJob('tidy', {})),
      steps: [{ replicas: 1, traffic: '20%' }],
    },
    async (app) => {
      await app.deploy('v2');
      await app.untilObjects('the load', JOBS, ([job]) => job?.status.active);
      await app.delete('rollout', 'Foreground');
      await app.gone();
      expect([await app.list(JOBS), await jobPods(app)]).to.deep.equal([[], []]);
      const ends = app.logs.map(({ message }) => /^Job\/web-(\w+)-\w+ (.*)/.exec(message)?.slice(1).join(' '));
      expect(ends.filter(Boolean)).to.deep.equal(['tidy succeeded']);
    },
  );
});
