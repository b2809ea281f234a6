import { expect } from 'chai';
import { applyPatch } from '../../../src/core/objects/apply-patch.js';
import { SERVICES } from '../../../src/core/objects/kinds.js';
import { ReversiblePatch } from '../../../src/core/undo/reversible-patch.js';

const KEY = 'undo.sluice.dev/web';
const SELECTOR = ['spec', 'selector'];
const scope = { key: KEY, rollout: 'web', routing: { service: 'web', gracePeriodSeconds: 3 }, paths: [SELECTOR] };
const patchOf = (service) => new ReversiblePatch(SERVICES, service, scope);
const selector = (value) => [{ path: SELECTOR, value }];
const owning = (manager, ...fields) => ({
  manager,
  operation: manager === 'sluice' ? 'Update' : 'Apply',
  fieldsType: 'FieldsV1',
  fieldsV1: { 'f:spec': Object.fromEntries(fields.map((field) => [`f:${field}`, {}])) },
});

/** Makes the write, after which `managedFields` is as the API server would have it. */
function after(service, write, ...managedFields) {
  const next = applyPatch(service, write.patch);
  return managedFields.length > 0 ? { ...next, metadata: { ...next.metadata, managedFields } } : next;
}

describe('a reversible patch', () => {
  const authored = {
    ...SERVICES,
    metadata: { name: 'web', managedFields: [owning('user', 'selector')] },
    spec: { selector: { app: 'web' } },
  };
  const pin = (service) =>
    after(service, patchOf(service).set(selector({ app: 'web', hash: '1' })), owning('sluice', 'selector', 'type'));

  function undone(service) {
    const restored = after(service, patchOf(service).undo(selector({ app: 'web' })));
    const returned = after(restored, patchOf(restored).undo(selector({ app: 'web' })));
    expect(patchOf(returned).undo(selector({ app: 'web' }))).to.equal(undefined);
    return returned;
  }

  it('restores the value, and then its owner', () => expect(undone(pin(authored))).to.deep.equal(authored));

  it('returns a field to whoever took it over last', () => {
    const taken = { ...authored, metadata: { ...pin(authored).metadata, managedFields: [owning('helm', 'selector')] } };
    expect(undone(pin(taken)).metadata.managedFields).to.deep.equal([owning('helm', 'selector')]);
  });

  it('follows a claim with no path, and no claim outside its own paths', () => {
    const service = pin(authored);
    const claim = (manager, path, fields = {}) => ({ manager, operation: 'Apply', path, fields });
    const owners = [
      claim('user'),
      claim('other', ['spec', 'type']),
      claim('other', [], { 'f:spec': { 'f:ports': {} } }),
    ];
    service.metadata.annotations[KEY] = JSON.stringify({ ...JSON.parse(service.metadata.annotations[KEY]), owners });
    expect(undone(service)).to.deep.equal(authored);
  });
});
