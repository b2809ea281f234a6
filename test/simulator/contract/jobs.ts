import { expect } from 'chai';
import { CRON_JOBS, JOBS, PODS } from '../../../src/core/objects/kinds.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { batchJob } from '../../support/sandbox/batch-job.js';

const FOREVER = { 'run-seconds': 3600 };

const counts = ({ status: { active, succeeded, failed } }) => [active, succeeded, failed];

async function ended(ns, type) {
  await ns.until(`the Job to be ${type}`, async () => conditionOf(await ns.get(JOBS), type)?.status === 'True');
  const job = await ns.get(JOBS);
  const { reason, message } = conditionOf(job, type);
  return { counts: counts(job), cause: `${reason}: ${message}` };
}

const running = (ns) => ns.becomes(async () => (await ns.list(PODS)).map(({ status }) => status?.phase), ['Running']);

export function jobContract(it) {
  it('runs a Job once it is resumed, in a pod that it owns and labels', async (ns) => {
    await ns.create(JOBS, batchJob({}, { suspend: true }));
    expect((await ended(ns, 'Suspended')).cause).to.equal('JobSuspended: Job suspended');
    expect(await ns.list(PODS)).to.deep.equal([]);
    await ns.patch(JOBS, { spec: { suspend: false } });
    expect((await ended(ns, 'Complete')).counts).to.deep.equal([undefined, 1, undefined]);
    const { uid } = (await ns.get(JOBS)).metadata;
    const [{ metadata, status }] = await ns.list(PODS);
    expect(metadata.labels).to.deep.equal({
      'batch.kubernetes.io/controller-uid': uid,
      'batch.kubernetes.io/job-name': 'web',
      'controller-uid': uid,
      'job-name': 'web',
    });
    expect(metadata.ownerReferences).to.deep.equal([
      { apiVersion: 'batch/v1', kind: 'Job', name: 'web', uid, controller: true, blockOwnerDeletion: true },
    ]);
    expect(status.phase).to.equal('Succeeded');
  });

  it('fails a Job at its backoff limit, and keeps its pod until its time to live is over', async (ns) => {
    await ns.create(JOBS, batchJob({ 'exit-code': 3 }, { backoffLimit: 0 }));
    expect(await ended(ns, 'Failed')).to.deep.equal({
      counts: [undefined, undefined, 1],
      cause: 'BackoffLimitExceeded: Job has reached the specified backoff limit',
    });
    const [{ status }] = await ns.list(PODS);
    expect(status.phase).to.equal('Failed');
    expect(status.containerStatuses[0].state.terminated).to.include({ reason: 'Error', exitCode: 3 });
    await ns.patch(JOBS, { spec: { ttlSecondsAfterFinished: 0 } });
    await ns.becomes(async () => [await ns.list(JOBS), await ns.list(PODS)], [[], []]);
  });

  it('counts restarts towards the backoff limit, and then deletes the pod', async (ns) => {
    await ns.create(JOBS, batchJob({ 'exit-code': 3 }, { backoffLimit: 1 }, { restartPolicy: 'OnFailure' }));
    expect((await ended(ns, 'Failed')).cause).to.match(/^BackoffLimitExceeded/);
    await ns.becomes(() => ns.list(PODS), []);
  });

  it('fails a Job past its deadline, and deletes its pod', async (ns) => {
    await ns.create(JOBS, batchJob(FOREVER, { activeDeadlineSeconds: 2 }));
    expect(await ended(ns, 'Failed')).to.deep.equal({
      counts: [undefined, undefined, 1],
      cause: 'DeadlineExceeded: Job was active longer than specified deadline',
    });
    await ns.becomes(() => ns.list(PODS), []);
  });

  for (const reason of ['InvalidImageName', 'CreateContainerError'])
    it(`keeps a Job active while its pod waits with ${reason}`, async (ns) => {
      await ns.create(JOBS, batchJob({ 'waiting-reason': reason }, { backoffLimit: 0 }));
      const stateOf = ({ status }) => [status?.phase, status?.containerStatuses?.[0].state.waiting?.reason];
      await ns.becomes(async () => (await ns.list(PODS)).map(stateOf), [['Pending', reason]]);
      await ns.becomes(async () => counts(await ns.get(JOBS)), [1, undefined, undefined]);
    });

  it("runs a Job that is made from a suspended CronJob's template", async (ns) => {
    const spec = { schedule: '* * * * *', suspend: true, jobTemplate: { spec: batchJob({}).spec } };
    await ns.create(CRON_JOBS, { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'web' }, spec });
    await ns.create(JOBS, { ...batchJob({}), spec: (await ns.get(CRON_JOBS)).spec.jobTemplate.spec });
    expect((await ended(ns, 'Complete')).counts).to.deep.equal([undefined, 1, undefined]);
  });

  it('keeps a Job that is deleted in the foreground until its pod has stopped', async (ns) => {
    const containers = [{ name: 'test', image: 'test:v1', lifecycle: { preStop: { sleep: { seconds: 4 } } } }];
    await ns.create(JOBS, batchJob(FOREVER, { backoffLimit: 0 }, { containers }));
    await running(ns);
    await ns.becomes(async () => counts(await ns.get(JOBS)), [1, undefined, undefined]);
    await ns.cluster.delete(JOBS, ns.at('web'), 'Foreground');
    await ns.becomes(async () => (await ns.get(JOBS)).status.active, undefined);
    expect((await ns.get(JOBS)).metadata.finalizers).to.deep.equal(['foregroundDeletion']);
    expect(await ns.list(PODS)).to.have.length(1);
    await ns.until('the Job to go', async () => !(await ns.get(JOBS)));
    expect(await ns.list(PODS)).to.deep.equal([]);
  });
}
