import { expect } from 'chai';
import { applyObjects } from '../../src/sandbox/apply.js';

describe('applyObjects', () => {
  it('waits for the kind of a CRD, and not for that of a namesake in another group', async () => {
    const discovered = [];
    const client = { discover: async (_, kind) => discovered.push(kind) && {}, patch: async () => {} };
    const crd = (apiVersion, kind) => ({
      apiVersion,
      kind: 'CustomResourceDefinition',
      metadata: { name: 'a' },
      spec: { group: 'example.com', names: { kind }, versions: [{ name: 'v1', served: true }] },
    });
    await applyObjects(client, [crd('apiextensions.k8s.io/v1', 'Real'), crd('example.com/v1', 'Other')]);
    expect(discovered).to.include('Real').and.not.include('Other');
  });
});
