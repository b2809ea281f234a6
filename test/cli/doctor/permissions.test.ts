import { expect } from 'chai';
import { checkControllerPermissions } from '../../../src/cli/doctor/permissions.js';

/** The controller has every right in the namespace, and none beyond it. */
function check(servesPolicies) {
  const client = {
    get: async () => ({}),
    discover: async () => (servesPolicies ? {} : undefined),
    create: async (_type, { spec }) => ({ status: { allowed: spec.resourceAttributes.namespace === 'shop' } }),
  };
  return checkControllerPermissions({ client, namespace: 'shop', controllerNamespace: 'sluice-system' });
}

describe("the doctor's check of the controller's rights", () => {
  it('asks for policies and namespaces, cluster-wide, only where there is a CRD for policies', async () => {
    expect(JSON.stringify(await check(true))).to.match(/"failed".*list rolloutpolicies, list namespaces/);
    expect(JSON.stringify(await check(false))).to.include('can release in namespace shop');
  });
});
