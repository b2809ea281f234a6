import { expect } from 'chai';
import { exportRollout, portable } from '../../../src/cli/export/export.js';
import { CHECKPOINT, DETACHED } from '../../../src/core/api/keys.js';
import { sameKind } from '../../../src/core/objects/object.js';
import { sample } from '../../support/sample.js';

describe('export', () => {
  it("removes the cluster IP of a core Service, and nothing from another group's Service", () => {
    const spec = { clusterIP: '127.96.0.9', ports: [] };
    const specIn = (apiVersion) => portable({ apiVersion, kind: 'Service', metadata: { name: 'web' }, spec }).spec;
    expect(specIn('v1')).to.deep.equal({ ports: [] });
    expect(specIn('serving.knative.dev/v1')).to.deep.equal(spec);
  });

  it('prints each route once, also if two differ only in their group', async () => {
    const refs = ['networking.istio.io/v1', 'gateway.solo.io/v1', 'networking.istio.io/v1beta1'].map((apiVersion) => ({
      apiVersion,
      kind: 'VirtualService',
      name: 'web',
    }));
    const { rollout } = sample({ reroute: () => ({ customNetworkRefs: refs }) });
    rollout.metadata.annotations = { [DETACHED]: 'true', [CHECKPOINT]: '{}' };
    const objects = [rollout, ...refs.slice(0, 2).map(({ name, ...type }) => ({ ...type, metadata: { name } }))];
    const client = {
      discover: async (apiVersion, kind) => ({ apiVersion, kind }),
      get: async (type) => objects.find((object) => sameKind(object, type)),
      list: async () => ({ items: [] }),
    };
    const exported = await exportRollout(client, { namespace: 'shop', name: 'web' });
    expect(exported.map(({ apiVersion }) => apiVersion)).to.deep.equal(objects.map(({ apiVersion }) => apiVersion));
  });
});
