import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { concernedRollouts, indexKeys } from '../../../src/core/reconcile/relations.js';
import { PROVIDERS } from '../../support/providers.js';
import { sample } from '../../support/sample.js';

const hooks = [{ name: 'smoke', when: 'BeforeTraffic', job: { cronJobName: 'smoke' } }];
const status = { waitingFor: { reason: 'Approval' } };

function app(provider, name) {
  const manifests = JSON.parse(
    JSON.stringify(sample({ provider, strategy: { hooks } })).replaceAll('"web"', `"${name}"`),
  );
  for (const { metadata } of Object.values(manifests)) metadata.namespace = 'shop';
  return { ...manifests, rollout: { ...manifests.rollout, status } };
}

function concerned(rollouts, object) {
  const find = (type, key) => (type === ROLLOUTS ? rollouts.filter((each) => indexKeys(each).includes(key)) : []);
  return [...new Set(concernedRollouts({ find, get: () => undefined }, object).map(({ name }) => name))];
}

describe('the Rollouts that a change concerns', () => {
  for (const provider of Object.keys(PROVIDERS))
    it(`are not the other applications behind ${provider}, or many releases would take quadratic time`, () => {
      const [web, api] = [app(provider, 'web'), app(provider, 'api')];
      const changed = [web.rollout, web.deployment, web.service, web.route];
      expect(changed.flatMap((object) => concerned([web.rollout, api.rollout], object))).not.to.include('api');
    });

  it('include one that names the same workload', () => {
    const { rollout } = app('nginx', 'web');
    const second = { ...rollout, metadata: { ...rollout.metadata, name: 'second' } };
    expect(concerned([rollout, second], rollout)).to.deep.equal(['web', 'second']);
  });
});
