import { expect } from 'chai';
import { ROLLOUT_KIND } from '../../src/core/reconcile/rollouts.js';
import { withDecisionCache } from '../support/explorer/decision-cache.js';
import { play, SIMULATION_TIMEOUT_MS } from '../support/explorer/explore.js';

const FAULTS = [
  {},
  { lagging: 'Pod', lagMs: 400 },
  { lagging: 'Service', lagMs: 5000 },
  ...['crash before', 'crash after', 'lost reply', 'clock jump'].flatMap((kind) =>
    [5, 6, 20].map((write) => ({ kind, write, jumpMs: 3_600_000 })),
  ),
];

async function script(run) {
  await run.reachPause('v2', 1);
  await run.abort();
}

async function histories() {
  const all = [];
  for (const fault of FAULTS) {
    const { store, reports } = await play({ script }, fault);
    all.push(JSON.stringify([store.changes, reports]));
  }
  return all;
}

describe("the explorer's cache of decisions", function () {
  this.timeout(SIMULATION_TIMEOUT_MS);
  const { decide } = ROLLOUT_KIND;
  afterEach(() => (ROLLOUT_KIND.decide = decide));

  it('saves decisions, and changes nothing that happens', async () => {
    let decisions = 0;
    ROLLOUT_KIND.decide = (...args) => (decisions++, decide(...args));
    const plain = await histories();
    const withoutCache = decisions;
    const cached = await withDecisionCache(histories);
    expect(FAULTS.filter((_, index) => cached[index] !== plain[index])).to.deep.equal([]);
    expect(decisions - withoutCache).to.be.below(0.7 * withoutCache);
  });
});
