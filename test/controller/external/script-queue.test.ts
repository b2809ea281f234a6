import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { ScriptQueue } from '../../../src/controller/external/lua/script-queue.js';

const TOO_SLOW = { error: 'it ran for more than 1s' };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('the queue of scripts', () => {
  let queue, runs, fullRunEnds;

  /** A call's input says how many ms it needs. */
  const newRunner = () => ({
    stop() {},
    async run({ source, input: { ms } }, deadlineMs) {
      runs.push(`${source} ${deadlineMs}`);
      await (deadlineMs === 1000 ? fullRunEnds : nextTurn());
      return ms < deadlineMs ? { value: source } : undefined;
    },
  });
  const run = (name, source, ms = 1, namespace = 'shop') => queue.run({ namespace, name }, { source, input: { ms } });

  beforeEach(() => {
    [runs, fullRunEnds] = [[], undefined];
    queue = new ScriptQueue(newRunner, new AbortController().signal);
  });

  afterEach(() => mock.timers.reset());

  it("runs one Rollout's script between another's many", async () => {
    await Promise.all([...times(3, (index) => run('many', `many${index}`)), run('few', 'few')]);
    expect(runs).to.deep.equal(['many0 50', 'few 50', 'many1 50', 'many2 50']);
  });

  it('lets a script wait for one first try of a looping one that 40 Rollouts share, and for no full run', async () => {
    fullRunEnds = new Promise(() => {});
    times(40, (index) => run(`idle-${index}`, 'loop', Infinity));
    expect(await run('web', 'other')).to.deep.equal({ value: 'other' });
    expect(runs.indexOf('other 50')).to.equal(1);
  });

  it('runs a quick script while many distinct ones loop', async () => {
    fullRunEnds = new Promise(() => {});
    times(40, (index) => run(`idle-${index}`, `loop${index}`, Infinity, 'other'));
    for (let count = 0; count < 50; count++) expect(await run('web', 'quick')).to.deep.equal({ value: 'quick' });
    expect(runs.filter((each) => each.endsWith(' 1000'))).to.deep.equal(['loop0 1000']);
  });

  it('runs a looping script in full once in 30 s, however many Rollouts share it', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    const results = await Promise.all(times(40, (index) => run(`idle-${index}`, 'loop', Infinity)));
    expect(results).to.deep.equal(Array(40).fill(TOO_SLOW));
    expect(runs.filter((each) => each === 'loop 1000')).to.have.length(1);

    mock.timers.tick(30_000);
    expect(await run('idle-0', 'loop', 500)).to.deep.equal({ value: 'loop' });
  });

  it("does not fail a script for others because it loops on one Rollout's input", async () => {
    expect(await run('bad', 'shared', Infinity)).to.deep.equal(TOO_SLOW);
    const results = [await run('web', 'shared'), await run('web', 'shared', 500, 'other')];
    expect(results).to.deep.equal(Array(2).fill({ value: 'shared' }));
  });
});
