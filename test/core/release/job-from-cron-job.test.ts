import { expect } from 'chai';
import { jobFromCronJob } from '../../../src/core/release/hooks/job-from-cron-job.js';
import { cronJob } from '../../support/explorer/hook-jobs.js';
import { sample } from '../../support/sample.js';

const PAYLOAD = { version: 1, hook: 'smoke', step: 2, images: ['a:1', 'b:2'], canaryService: 'web-canary' };

function jobFor(metadata, edit) {
  const original = cronJob('smoke');
  edit?.(original.spec.jobTemplate);
  const call = { hook: { name: 'smoke', when: 'AfterStep', timeoutSeconds: 60 }, payload: { ...PAYLOAD, metadata } };
  return jobFromCronJob(original, sample().rollout, call, 'web-smoke-1');
}

const variables = ({ env }) =>
  env.filter(({ name }) => name !== 'SLUICE_PAYLOAD').map(({ name, value }) => `${name}=${value}`);

describe("a hook's Job", () => {
  it('gives every container the payload, ahead of its own variables and in place of their defaults', () => {
    const env = [
      { name: 'URL', value: 'http://$(SLUICE_CANARY_SERVICE)' },
      { name: 'SLUICE_CANARY_SERVICE', value: 'web' },
      { name: 'SLUICE_OUTCOME', value: 'none' },
    ];
    const { spec } = jobFor({ 'test-suite.name': 'fast' }, ({ spec: { template } }) => {
      template.spec.initContainers = [{ name: 'setup' }];
      template.spec.containers[0].env = env;
    }).spec.template;
    const ours = [
      ...['SLUICE_HOOK=smoke', 'SLUICE_STEP=2', 'SLUICE_CANARY_SERVICE=web-canary'],
      ...['SLUICE_IMAGES=a:1 b:2', 'SLUICE_METADATA_TEST_SUITE_NAME=fast'],
    ];
    expect(variables(spec.initContainers[0])).to.deep.equal(ours);
    expect(variables(spec.containers[0])).to.deep.equal([
      ...ours,
      'URL=http://$(SLUICE_CANARY_SERVICE)',
      'SLUICE_OUTCOME=none',
    ]);
  });

  it("keeps an author's text from being filled in with the container's secrets", () => {
    const { env } = jobFor({ cmd: '$(TOKEN) $$ $&' }).spec.template.spec.containers[0];
    expect(env.at(-1).value).to.equal('$$(TOKEN) $$$$ $$&');
    expect(env.find(({ name }) => name === 'SLUICE_PAYLOAD').value).to.include('"$$(TOKEN)');
  });

  it("runs no longer than its CronJob's owner allows", () => {
    const deadlineWith = (own) =>
      jobFor({}, ({ spec }) => (spec.activeDeadlineSeconds = own)).spec.activeDeadlineSeconds;
    expect([undefined, 30, 90].map(deadlineWith)).to.deep.equal([60, 30, 60]);
  });

  it('has no label by which a deploy tool would prune it, and gives its pods none of ours', () => {
    const labels = { team: 'a', 'app.kubernetes.io/instance': 'shop' };
    const { metadata, spec } = jobFor(undefined, (template) => (template.metadata = { labels }));
    expect(metadata.labels).to.deep.equal({ team: 'a', 'sluice.dev/rollout': 'web', 'sluice.dev/hook': 'smoke' });
    expect(spec.template.metadata).to.equal(undefined);
  });
});
