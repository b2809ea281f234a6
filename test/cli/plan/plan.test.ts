import { expect } from 'chai';
import { stringify } from 'yaml';
import { parseManifests } from '../../../src/cli/common/manifests/manifests.js';
import { planRelease } from '../../../src/cli/plan/plan.js';
import { subjectsOf } from '../../../src/cli/plan/subjects.js';
import { PROVIDERS } from '../../support/providers.js';
import { sample } from '../../support/sample.js';

describe('plan', () => {
  const subject = (manifests) => subjectsOf(parseManifests(stringify(Object.values(manifests)), 'app.yaml'))[0];

  for (const style of ['blueGreenCloneSet', 'advancedStatefulSet', 'advancedDaemonSet']) {
    it(`plans a release and a rollback of a ${style}`, async () => {
      for (const rollback of [false, true]) {
        const { lines, sound } = await planRelease(subject(sample({ style })), { rollback, podStartSeconds: 1 });
        expect(sound).to.equal(true);
        expect(lines.join('\n')).to.include(rollback ? ': RolledBack' : ': Promoted');
      }
    });
  }

  it('takes an older version of a kind, and objects that name no namespace', async () => {
    const manifests = sample({ style: 'advancedStatefulSet' });
    manifests.rollout.metadata.namespace = 'shop';
    manifests.deployment.apiVersion = manifests.rollout.spec.workloadRef.apiVersion = 'apps.kruise.io/v1alpha1';
    expect(await planRelease(subject(manifests), { podStartSeconds: 1 })).to.include({ sound: true });
  });

  for (const provider of Object.keys(PROVIDERS)) {
    it(`plans a rollback behind ${provider}`, async () => {
      const { lines, sound } = await planRelease(subject(sample({ provider })), { rollback: true, podStartSeconds: 1 });
      expect([sound, lines.some((line) => line.includes('RolledBack'))]).to.deep.equal([true, true]);
    });
  }

  for (const style of ['canary', 'partition', 'blueGreen', 'statefulSet', 'cloneSet']) {
    it(`plans a ${style} whose step adds over 100 pods, and folds the repeats`, async () => {
      const manifests = sample({ style, replicas: 210, steps: [{ replicas: '50%', traffic: '50%' }] });
      const { lines, sound } = await planRelease(subject(manifests), { podStartSeconds: 5 });
      expect(sound).to.equal(true);
      expect(lines.join('\n')).to.include(': Promoted').and.include('more of the same: 95 writes to pods');
      expect(lines).to.have.length.below(80);
    });
  }

  it('times a StatefulSet by its pods, although the controller is not woken for each', async () => {
    const duration = async (replicas) => {
      const { lines } = await planRelease(subject(sample({ style: 'statefulSet', replicas })), { podStartSeconds: 5 });
      return Number(/It takes ([\d.]+)s/.exec(lines.join('\n'))[1]);
    };
    const [four, five, sixty] = [await duration(4), await duration(5), await duration(60)];
    expect(sixty).to.be.closeTo(four + 56 * (five - four), 5);
  });

  it('waits minReadySeconds for each pod of a StatefulSet, and refuses one that is no number', async () => {
    const waiting = (minReadySeconds) =>
      subject(
        sample({ style: 'statefulSet', edit: ({ deployment }) => Object.assign(deployment.spec, { minReadySeconds }) }),
      );
    const { lines } = await planRelease(waiting(100), { podStartSeconds: 1 });
    expect(Number(/It takes ([\d.]+)s/.exec(lines.join('\n'))[1])).to.be.above(200);
    expect(() => waiting('soon')).to.throw('spec.minReadySeconds: must be a whole number');
  });

  it('refuses more pods than it can simulate', () => {
    expect(subject(sample({ replicas: 5000 })).workload.spec.replicas).to.equal(5000);
    expect(() => subject(sample({ replicas: 5001 }))).to.throw('spec.replicas: a plan simulates at most 5000 pods');
  });

  it("passes over another API group's kind of the same name", () => {
    const manifests = sample();
    const knative = { ...manifests.service, apiVersion: 'serving.knative.dev/v1', spec: {} };
    expect(subject({ ...manifests, knative }).routing[0].spec).to.deep.equal(manifests.service.spec);
    expect(() => subject({ ...manifests, service: knative })).to.throw('Service/web, which is in none of the files');
  });

  it('says that it runs no script', () => {
    expect(() => subject(sample({ reroute: () => ({ ingress: { name: 'web', classType: 'own' } }) }))).to.throw(
      'Ingress/web needs a Lua script',
    );
  });
});
