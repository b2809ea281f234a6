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

  it('says that it runs no script', () => {
    expect(() => subject(sample({ reroute: () => ({ ingress: { name: 'web', classType: 'own' } }) }))).to.throw(
      'Ingress/web needs a Lua script',
    );
  });
});
