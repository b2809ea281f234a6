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
    informer = new Informer(client, PODS, {
      indexKeys: ({ metadata }) => [metadata.labels.app],
      keep: ({ metadata }) => wanted.has(metadata.labels.app),
      trim: (object) => ({ ...object, spec: undefined }),
      onChange: ({ metadata }) => changes.push(metadata.name),
      onError: () => undefined,
    });
  });
  afterEach(() => [informer.stop(), client.close(), api.close()]);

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

  it('tells a caller that cannot wait of a refused first list', async () => {
    const started = rejection(informer.startOrFail());
    (await api.next()).reply({ reason: 'Forbidden' }, 403);
    expect((await started).code).to.equal(403);
  });
});
