import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { HTTP_ROUTES, NAMESPACES, SERVICES } from '../../../src/core/objects/kinds.js';
import { addFinalizer, ownerReference, removeFinalizer } from '../../../src/core/objects/metadata.js';
import { edit, remove } from '../../../src/core/objects/write.js';
import { sample } from '../../support/sample.js';

const codeOf = (attempt) =>
  (async () => attempt())().then(
    () => 200,
    ({ code }) => code,
  );

export function apiServerContract(it) {
  it('refuses a second create, a stale patch, a wrong UID and a missing object', async (ns) => {
    const first = await ns.service('web');
    await ns.cluster.write(edit(SERVICES, first, (draft) => (draft.metadata.labels = { a: 'b' })));
    const codes = [
      await codeOf(() => ns.service('web')),
      await codeOf(() => ns.cluster.write(edit(SERVICES, first, (draft) => (draft.metadata.labels = { c: 'd' })))),
      await codeOf(() => ns.cluster.write({ ...remove(SERVICES, first), uid: 'other' })),
      await codeOf(() => ns.change(SERVICES, 'absent', (draft) => (draft.spec = { type: 'ClusterIP' }))),
    ];
    expect(codes).to.deep.equal([409, 409, 409, 404]);
  });

  it('drops status on create, keeps spec and status apart, and counts generations by spec', async (ns) => {
    const status = { currentStepIndex: 1, currentStepState: 'x' };
    const created = await ns.create(ROLLOUTS, { ...sample().rollout, status });
    expect([created.status, created.metadata.generation, created.spec.disabled]).to.deep.equal([undefined, 1, false]);
    await ns.cluster.write(
      edit(
        ROLLOUTS,
        created,
        (draft) => Object.assign(draft, { status, spec: { ...draft.spec, disabled: true } }),
        'status',
      ),
    );
    await ns.change(ROLLOUTS, 'web', (draft) =>
      Object.assign(draft, {
        status: { currentStepIndex: 2 },
        metadata: { ...draft.metadata, annotations: { a: 'b' } },
      }),
    );
    const before = await ns.get(ROLLOUTS);
    expect([before.status, before.spec.disabled, before.metadata.generation]).to.deep.equal([status, false, 1]);
    await ns.change(ROLLOUTS, 'web', (draft) => (draft.spec = { disabled: false }));
    expect((await ns.get(ROLLOUTS)).metadata.resourceVersion).to.equal(before.metadata.resourceVersion);
    await ns.change(ROLLOUTS, 'web', (draft) => (draft.spec = { disabled: true }));
    expect((await ns.get(ROLLOUTS)).metadata.generation).to.equal(2);
  });

  it("applies a route's defaults", async (ns) => {
    const { route } = sample({
      edit: ({ route }) => route.spec.rules.push({ matches: [{ headers: [{ name: 'a', value: 'b' }] }] }),
    });
    const path = { type: 'PathPrefix', value: '/' };
    expect((await ns.create(HTTP_ROUTES, route)).spec.rules).to.deep.equal([
      { matches: [{ path }], backendRefs: [{ group: '', kind: 'Service', name: 'web', port: 80, weight: 1 }] },
      { matches: [{ path, headers: [{ type: 'Exact', name: 'a', value: 'b' }] }] },
    ]);
  });

  it('fails a finalizer patch made from a stale list, adds none during deletion, and deletes with the last', async (ns) => {
    const bare = await ns.create(ROLLOUTS, sample().rollout);
    await ns.cluster.write(addFinalizer(ROLLOUTS, bare, 'example.com/a'));
    expect(await codeOf(() => ns.cluster.write(addFinalizer(ROLLOUTS, bare, 'example.com/b')))).to.equal(422);
    await ns.cluster.write(addFinalizer(ROLLOUTS, await ns.get(ROLLOUTS), 'example.com/b'));
    const both = await ns.get(ROLLOUTS);
    await ns.cluster.delete(ROLLOUTS, ns.at('web'));
    expect(await codeOf(() => ns.cluster.write(addFinalizer(ROLLOUTS, both, 'example.com/c')))).to.equal(422);
    await ns.cluster.write(removeFinalizer(ROLLOUTS, both, 'example.com/a'));
    expect(await codeOf(() => ns.cluster.write(removeFinalizer(ROLLOUTS, both, 'example.com/a')))).to.equal(422);
    await ns.cluster.write(removeFinalizer(ROLLOUTS, await ns.get(ROLLOUTS), 'example.com/b'));
    expect(await ns.get(ROLLOUTS)).to.equal(undefined);
  });

  for (const [propagation, survivors] of Object.entries({
    Background: ['shared'],
    Foreground: ['shared'],
    Orphan: ['shared', 'sole'],
  })) {
    it(`${propagation} deletion leaves ${survivors.join(' and ')}, with no reference to the owner`, async (ns) => {
      const owner = await ns.create(ROLLOUTS, sample().rollout);
      const second = await ns.service('second');
      await ns.service('sole', { ownerReferences: [ownerReference(owner)] });
      await ns.service('shared', { ownerReferences: [ownerReference(owner), ownerReference(second)] });
      await ns.cluster.delete(ROLLOUTS, ns.at('web'), propagation);
      await ns.until(
        'the collector',
        async () =>
          !(await ns.get(ROLLOUTS)) &&
          !JSON.stringify((await ns.list(SERVICES)).map(({ metadata }) => metadata.ownerReferences)).includes(
            'Rollout',
          ),
      );
      expect((await ns.list(SERVICES)).map(({ metadata }) => metadata.name).sort()).to.deep.equal([
        'second',
        ...survivors,
      ]);
    });
  }

  it('creates nothing in a terminating namespace, and deletes what is in it', async (ns) => {
    await ns.create(ROLLOUTS, sample().rollout, { finalizers: ['example.com/a'] });
    await ns.cluster.delete(NAMESPACES, { name: ns.name });
    await ns.until('the Rollout to be deleted', async () => (await ns.get(ROLLOUTS)).metadata.deletionTimestamp);
    expect(await codeOf(() => ns.service('late'))).to.equal(403);
  });
}
