import { expect } from 'chai';
import { isReady, tagOf } from './promises/true-state.js';

/** A CronJob that hooks may use. Its Jobs have one pod, and no second try. */
export function cronJob(name, spec) {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'test', image: 'test:job' }] } };
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: { name, labels: { 'sluice.dev/hook-job': 'true' } },
    spec: { suspend: true, schedule: '@yearly', jobTemplate: { spec: { backoffLimit: 0, template, ...spec } } },
  };
}

export function payloadOf({ spec }) {
  const { env } = (spec.template?.spec ?? spec).containers[0];
  return JSON.parse(env.find(({ name }) => name === 'SLUICE_PAYLOAD').value);
}

/** Replays the cluster's changes. Gives the payload of each Job, with whether a new pod was ready at its creation. */
export function jobsRun(run) {
  const [jobs, running, ready] = [new Map(), new Map(), new Set()];
  for (const { object, gone } of run.store.changes) {
    const { uid } = object.metadata;
    if (object.kind === 'Job' && !jobs.has(uid)) jobs.set(uid, { ...payloadOf(object), newPodReady: ready.size > 0 });
    if (object.kind !== 'Pod') continue;
    if (tagOf(object) === 'v2') ready[!gone && isReady(object) ? 'add' : 'delete'](uid);
    if (tagOf(object) !== 'job') continue;
    if (gone || ['Succeeded', 'Failed'].includes(object.status?.phase)) running.delete(uid);
    else running.set(uid, payloadOf(object));
    const hooks = [...running.values()].map(({ hook }) => hook);
    expect(hooks, 'the hooks whose pods run at one time').to.deep.equal([...new Set(hooks)]);
    if ([...running.values()].some(({ when }) => when === 'Cleanup')) expect(hooks, 'beside Cleanup').to.have.length(1);
  }
  return [...jobs.values()];
}
