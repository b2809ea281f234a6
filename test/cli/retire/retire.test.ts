import { expect } from 'chai';
import { inFlightReason, retire } from '../../../src/cli/retire/retire.js';
import { FINALIZER, IN_PROGRESS } from '../../../src/core/api/keys.js';
import { rejection } from '../../kube/mock-api.js';
import { sample } from '../../support/sample.js';

describe('retiring', () => {
  let rollout, deployment, patches, client;
  beforeEach(() => {
    ({ rollout, deployment } = sample());
    Object.assign(rollout.metadata, { namespace: 'shop', finalizers: [FINALIZER] });
    patches = [];
    const configuration = { webhooks: [{ matchConditions: [{ name: 'own', expression: 'true' }] }] };
    client = {
      discover: async () => ({ kind: 'Deployment' }),
      get: async ({ kind }) => (kind === 'Deployment' ? deployment : configuration),
      list: async () => ({ items: [rollout] }),
      patch: async ({ kind }, _, { body }) => {
        patches.push(`${kind.replace('WebhookConfiguration', '')} ${body[0].value.map(({ name }) => name)}`);
        deployment.metadata.annotations = { [IN_PROGRESS]: '{}' };
      },
    };
  });

  it('refuses, and switches the webhooks on again, if a revision is held just as it switches them off', async () => {
    const error = await rejection(retire(client, { namespace: 'ops' }, () => {}));
    expect(error.message).to.include('shop/web: Deployment/web is held');
    expect(patches).to.deep.equal(['Mutating own,retired', 'Validating own,retired', 'Mutating own', 'Validating own']);
  });

  it('lets a release go once it is fully detached', async () => {
    rollout.status = { position: {} };
    rollout.metadata.annotations = { 'sluice.dev/detached': 'true' };
    expect(await inFlightReason(client, rollout)).to.equal('it is still detaching');
    rollout.metadata.finalizers = [];
    expect(await inFlightReason(client, rollout)).to.equal(undefined);
  });
});
