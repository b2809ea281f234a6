import { expect } from 'chai';
import { PODS } from '../../src/core/objects/kinds.js';
import { KubeClient } from '../../src/kube/client.js';
import { Informer } from '../../src/kube/informer.js';
import { eventually, MockApi, page, pod, rejection } from './mock-api.js';

describe('an Informer that keeps only some objects', () => {
  let api, client, informer, wanted, changes;
  const names = () => informer.list().map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);
  const other = (name, version) => pod(name, version, { app: 'other' });

  beforeEach(async () => {
    api = await MockApi.start();
    client = new KubeClient(api.transport(), 'tester');
    [wanted, changes] = [new Set(['web']), []];
    informer = newInformer();
  });
  afterEach(() => [informer.stop(), client.close(), api.close()]);

  function newInformer(narrow) {
    return new Informer(client, PODS, {
      indexKeys: ({ metadata }) => [metadata.labels.app],
      keep: ({ metadata }) => wanted.has(metadata.labels.app),
      narrow,
      trim: (object) => ({ ...object, spec: undefined }),
      onChange: ({ metadata }) => changes.push(metadata.name),
      onError: () => undefined,
    });
  }

  async function watching() {
    const started = informer.start();
    (await api.next()).reply(page(9, pod('a', 8), other('b', 9)));
    await started;
    return api.next();
  }

  it('passes over the rest, drops one that stops mattering, and trims what it keeps', async () => {
    const watch = await watching();
    expect([names(), informer.list()[0].spec]).to.deep.equal([['a@8'], undefined]);
    watch.emit('ADDED', other('c', 10));
    watch.emit('MODIFIED', other('a', 11));
    await eventually(() => names().length === 0);
    expect(changes).to.deep.equal(['a', 'a']);
  });

  it('backfills without undoing what the watch has shown meanwhile, and sweeps', async () => {
    const watch = await watching();
    wanted.add('other');
    const filled = informer.backfill({ labelSelector: 'app=other' });
    const list = await api.next();
    watch.emit('DELETED', other('gone', 11));
    watch.emit('MODIFIED', other('newer', 12));
    await eventually(() => names().includes('newer@12'));
    list.reply(page(10, other('b', 9), other('gone', 7), other('newer', 6)));
    await filled;
    expect(names()).to.have.members(['a@8', 'b@9', 'newer@12']);
    wanted.delete('other');
    informer.sweep('other');
    expect(names()).to.deep.equal(['a@8']);
  });

  describe('of a large collection', () => {
    const PARTS = ['app=web', 'app=api'];

    /** Resolves to the request after the one that counts. */
    async function counted(remainingItemCount) {
      informer = newInformer(() => PARTS.map((labelSelector) => ({ labelSelector })));
      void informer.start();
      const count = await api.next();
      expect(count.query.limit).to.equal('1');
      count.reply({ metadata: { resourceVersion: '10', continue: 'x', remainingItemCount }, items: [other('b', 9)] });
      return api.next();
    }

    it('lists only its parts, watches from before them, and never goes back behind one', async () => {
      const first = await counted(100_000);
      first.reply(page(13, pod('a', 13)));
      const second = await api.next();
      second.reply(page(14));
      const watch = await api.next();
      expect([first, second, watch].map(({ query }) => query.labelSelector)).to.deep.equal([...PARTS, undefined]);
      expect(watch.query.resourceVersion).to.equal('10');
      watch.emit('MODIFIED', pod('a', 11));
      watch.emit('ADDED', pod('c', 12));
      await eventually(() => names().includes('c@12'));
      expect(names()).to.have.members(['a@13', 'c@12']);
      watch.emit('MODIFIED', pod('a', 13));
      watch.emit('DELETED', pod('a', 15));
      await eventually(() => names().length === 1);
    });

    it('lists all of a small one', async () => {
      expect((await counted(100)).query).to.deep.equal({ limit: '500' });
    });

    it('lists all if the server refuses a selector', async () => {
      (await counted(100_000)).reply({ reason: 'BadRequest' }, 400);
      expect((await api.next()).query).to.deep.equal({ limit: '500' });
    });
  });

  it('tells a caller that cannot wait of a refused first list', async () => {
    const started = rejection(informer.startOrFail());
    (await api.next()).reply({ reason: 'Forbidden' }, 403);
    expect((await started).code).to.equal(403);
  });
});
