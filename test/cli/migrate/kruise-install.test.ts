import { expect } from 'chai';
import { readKruiseInstall } from '../../../src/cli/migrate/kruise-install.js';
import { CRDS } from '../../../src/core/api/crd.js';

describe('readKruiseInstall', () => {
  it("counts a BatchRelease as standalone unless one of Kruise's Rollouts owns it", async () => {
    const owners = { kruise: 'rollouts.kruise.io/v1alpha1', argo: 'argoproj.io/v1alpha1' };
    const releases = Object.entries(owners).map(([name, apiVersion]) => ({
      kind: 'BatchRelease',
      metadata: { namespace: 'shop', name, ownerReferences: [{ apiVersion, kind: 'Rollout', name }] },
    }));
    const client = {
      get: async (type) => (type === CRDS ? { spec: { versions: [{ name: 'v1beta1', storage: true }] } } : undefined),
      list: async ({ kind }) => ({ items: kind === 'BatchRelease' ? releases : [] }),
    };
    expect((await readKruiseInstall(client)).blockers).to.deep.equal([
      'BatchRelease shop/argo: Sluice runs no BatchRelease; finish it and delete it',
    ]);
  });
});
