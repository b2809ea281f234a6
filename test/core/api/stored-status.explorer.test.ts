import { expect } from 'chai';
import fc from 'fast-check';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { statusSchema } from '../../../src/core/api/status.js';
import { mergeDiff } from '../../../src/core/objects/json.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { ScenarioRun } from '../../support/explorer/scenario-run.js';
import { fuzz, pathsIn, withValueAt } from '../../support/fuzz.js';

const INT32 = 2 ** 31;
const CHECKS = [
  { name: 'errors', compare: { requests: 'all{hash="{{revision}}"}', errors: 'failed{hash="{{revision}}"}' } },
  { name: 'latency', query: 'latency', max: 0.5, minPasses: 1 },
];
const TIMES = ['0000-01-01T00:00:00Z', '9999-12-31T23:59:59Z', '2030-01-01T00:00:00x5Z'];
// With the exit `Success`, status would be that of a promotion, which its writer could as well have approved.
const WORDS = ['', 'x', '-1%', '999%', '/', 'Restart', 'Abort', 'Completed', 'Initializing', 'partition'];

const valueAt = (root, path) => path.reduce((value, key) => value?.[key], root);

/** What the API server would store. Its check of a time is looser than ours. */
function passesCrd(status) {
  const { error } = statusSchema.safeParse(status);
  return (error?.issues ?? []).every(({ code, path }) => code === 'custom' && TIMES.includes(valueAt(status, path)));
}

/** Paused in a first step with a time limit, with checks, a hook that has passed and one that fails. */
async function inMidRelease(style) {
  const hooks = ['BeforeRelease', 'AfterStep'].map((when) => ({
    name: when.toLowerCase(),
    when,
    url: 'http://hook.shop.svc',
  }));
  const run = new ScenarioRun({
    style,
    steps: [
      { replicas: 1, traffic: '20%', pause: { duration: 1 } },
      { replicas: 1, traffic: '50%' },
    ],
    strategy: { analysis: { intervalSeconds: 5, checks: CHECKS }, hooks },
    external: (run) => Object.assign(new RecordingExternal(run), { refuses: ({ when }) => when === 'AfterStep' }),
  });
  await run.install();
  // The oracles judge by status, and so are left out.
  run.begun = false;
  await run.deploy('v2');
  await run.until('the failing hook', ({ hooks }) => hooks?.[1]?.retryAt);
  return run;
}

function writeStatus(run, status) {
  const body = { status: mergeDiff(run.status, status) };
  run.simulator.store.patch(ROLLOUTS, run.name, { type: 'merge', subresource: 'status', body });
}

async function expectBackOnStable(run, exit, revision) {
  await (exit === 'abort' ? run.annotate('abort', revision) : run.deploy('v1'));
  await run.sleep(120_000);
  if (run.condition('Stalled').reason === 'RevertNeeded') {
    expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
    await run.deploy('v1');
    await run.sleep(120_000);
  }
  expect(run.errors.map(({ stack }) => stack)).to.deep.equal([]);
  expect(run.tags(), run.status.message).to.deep.equal(['v1', 'v1']);
  run.expectRoutingAsAuthored();
  for (const { object } of run.store.changes.filter(({ object }) => object.kind === 'Rollout').slice(-50))
    expect(!object.status || passesCrd(object.status), 'a status that the CRD allows').to.equal(true);
}

describe('stored status that is out of range', function () {
  this.timeout(0);

  const FAULTS = {
    step: 9,
    replicas: 'some',
    peak: -1,
    spared: -1,
    'traffic.weight': 101,
    'traffic.replicas': '999%',
    'traffic.matches': [{}],
  };
  for (const [index, [field, value]] of Object.entries(FAULTS).entries()) {
    const exit = index % 2 ? 'abort' : 'revert';
    it(`position.${field} is named in status, and an exit by ${exit} works`, async () => {
      const run = await inMidRelease('canary');
      const { revision } = run;
      writeStatus(run, withValueAt(run.status, ['position', ...field.split('.')], value));
      await run.sleep(5000);
      expect(run.condition('Stalled')).to.include({ status: 'True', reason: 'InvalidStatus' });
      expect(run.status.message).to.include(`status.position.${field}`);
      expect(run.status.canaryWeight).to.equal(20);
      await expectBackOnStable(run, exit, revision);
    });
  }

  it('a time or a count starts afresh with a warning, and the release goes on', async () => {
    const run = await inMidRelease('canary');
    const garbled = {
      'hooks.1.retryAt': TIMES[1],
      'analysis.windowEnd': TIMES[2],
      'analysis.checks.1.passes': INT32 - 1,
    };
    for (const [path, value] of Object.entries(garbled))
      writeStatus(run, withValueAt(run.status, path.split('.'), value));
    run.external.refuses = () => false;
    await run.pausedAt(2);
    expect(
      run.reports.filter(({ reason }) => reason === 'InvalidStatus').map(({ message }) => message.split('; ')),
    ).to.deep.equal([
      [
        'status.analysis.windowEnd: is no time in the past, and was set to now',
        'status.hooks[1].retryAt: is no time in the past, and was set to now',
        'status.analysis.checks[1].passes: is out of range, and was set to 0',
      ],
    ]);
  });

  it('a setup that names another route is taken from the spec again', async () => {
    const run = await inMidRelease('canary');
    const path = ['position', 'setup', 'trafficRoutings', 0, 'gateway', 'httpRouteName'];
    writeStatus(run, withValueAt(run.status, path, 'other'));
    await expectBackOnStable(run, 'abort', run.revision);
    expect(run.reports.find(({ reason }) => reason === 'InvalidStatus').message).to.include('status.position.setup');
  });

  it('any one field fails no reconcile, and an abort or a revert works', async () => {
    const { status } = await inMidRelease('canary');
    const optional = ['exit', 'ended', 'peak', 'spared', 'revertedTo', 'sharedRoute', 'workloadResumed', 'abortCause'];
    const paths = [...pathsIn(status), ...optional.map((key) => ['position', key])];
    const values = [undefined, true, false, -INT32, -1, 0, 3, INT32 - 1, 1e308, [], {}, ...TIMES, ...WORDS];
    const changes = fc
      .tuple(fc.constantFrom(...paths), fc.constantFrom(...values))
      .filter((change) => passesCrd(withValueAt(status, ...change)));
    const choices = [
      fc.constantFrom('canary', 'partition', 'blueGreen', 'statefulSet'),
      fc.constantFrom('abort', 'revert'),
    ];
    await fuzz(30, [changes, ...choices], async ([path, value], style, exit) => {
      const run = await inMidRelease(style);
      const { revision } = run;
      fc.pre(valueAt(run.status, path.slice(0, -1)) !== undefined);
      writeStatus(run, withValueAt(run.status, path, value));
      await run.sleep(20_000);
      await expectBackOnStable(run, exit, revision);
    });
  });
});
