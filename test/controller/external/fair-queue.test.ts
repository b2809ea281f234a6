import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { FairQueue } from '../../../src/controller/external/fair-queue.js';

describe('the fair queue', () => {
  function queueOf(limits) {
    const term = new AbortController();
    const queue = new FairQueue(limits, term.signal);
    const started = [];
    const add = (owner, task = nextTurn) => {
      const [namespace, name] = owner.split('/');
      return queue.run({ namespace, name }, () => started.push(owner) && task());
    };
    return { add, started, term };
  }
  const hang = () => new Promise(() => {});

  it("does not make an owner wait for another's backlog", async () => {
    const { add, started } = queueOf({ total: 1, perNamespace: 1 });
    await Promise.all(['a/many', 'a/many', 'a/many', 'a/few', 'a/few'].map((owner) => add(owner)));
    expect(started).to.deep.equal(['a/many', 'a/few', 'a/many', 'a/few', 'a/many']);
  });

  it("does not make a namespace wait for all of another's owners", async () => {
    const { add, started } = queueOf({ total: 1, perNamespace: 1 });
    await Promise.all(['a/1', 'a/2', 'a/3', 'b/1'].map((owner) => add(owner)));
    expect(started).to.deep.equal(['a/1', 'b/1', 'a/2', 'a/3']);
  });

  it('gives tasks that hang one place for their owner, and no more than its share for their namespace', async () => {
    const { add, started } = queueOf({ total: 3, perNamespace: 2 });
    for (const owner of ['a/1', 'a/1', 'a/2', 'a/3', 'b/1', 'c/1']) void add(owner, hang);
    await nextTurn();
    expect(started).to.deep.equal(['a/1', 'a/2', 'b/1']);
  });

  it('goes on after a task fails, and starts none after its signal', async () => {
    const { add, started, term } = queueOf({ total: 1, perNamespace: 1 });
    const tasks = [() => Promise.reject(new Error('failed')), async () => term.abort(), nextTurn];
    const results = await Promise.allSettled(tasks.map((task) => add('a/1', task)));
    expect(results.map(({ status }) => status)).to.deep.equal(['rejected', 'fulfilled', 'rejected']);
    expect(started).to.have.length(2);
  });
});
