import { expect } from 'chai';
import { readEach } from '../../../src/controller/external/read-checks.js';
import { countsOf } from '../../../src/controller/external/read-comparison.js';

const side = (name) => ({ requests: `${name}_count`, good: `${name}_bucket{le="1"}` });
const CHECK = { kind: 'comparison', canary: side('canary'), stable: side('stable') };
const COUNTERS = { canary_count: 20, canary_bucket: 5, stable_count: 100, stable_bucket: 99 };

/** Each counter gains so much within the window. Resolves to the reading, or to the error's message. */
function read(gains) {
  const query = async (selector, _time, onSample) => {
    const gain = gains[/^\w+/.exec(selector)[0]];
    if (gain !== undefined)
      for (const [time, value] of [
        [95_000, 1000],
        [125_000, 1000 + gain],
      ])
        onSample(0, time, value);
    return 'matrix';
  };
  return countsOf(query, CHECK, 100_000, 130_000).catch(({ message }) => message);
}

describe('the checks of one source', () => {
  it('are read with the dry runs last, and answered in their own order', async () => {
    let turn = 0;
    expect(await readEach([{ dryRun: true }, {}, {}], async () => ++turn)).to.deep.equal([3, 1, 2]);
  });
});

describe('a comparison by what is good', () => {
  it('counts the rest as errors', async () => {
    expect(await read(COUNTERS)).to.deep.equal({
      kind: 'counts',
      canary: { requests: 20, errors: 15 },
      stable: { requests: 100, errors: 1 },
    });
  });

  it('is an error with a bound that no bucket has, with which both sides would look equally slow', async () => {
    const counts = { canary_count: 20, stable_count: 100 };
    expect(await read(counts)).to.include('good selects no series of the stable side');
    expect(await read({ ...counts, stable_bucket: 99 })).to.include('good selects no series of the canary');
  });

  it('is an error with several buckets, with which nothing would look slow', async () => {
    expect(await read({ ...COUNTERS, canary_bucket: 45 })).to.include('it must select one bucket');
  });
});
