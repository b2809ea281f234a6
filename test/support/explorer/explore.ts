import { expect } from 'chai';
import { ScenarioRun } from './scenario-run.js';

const HOUR_MS = 3_600_000;
/** `npm test` plays every fault of the main scenarios, and one in this many of the others. `npm run explore` plays all. */
const STRIDE = Number(process.env.EXPLORE_STRIDE ?? 47);

function describeFault({ kind, write, jumpMs, lagging, lagMs }) {
  if (lagging) return `the ${lagging} cache ${lagMs} ms late`;
  return kind ? `${kind}${kind === 'clock jump' ? ` of ${jumpMs} ms` : ''} at write ${write}` : 'no fault';
}

/** Plays a scenario once. Resolves to the run, and rejects with the broken promise or the unmet expectation. */
export async function play({ options, script }, fault = {}) {
  const run = new ScenarioRun(options, fault);
  let failure;
  try {
    await run.install();
    await script(run);
    await run.rest();
    run.writesInScript = run.writes.length;
    await run.promises.checkRest();
    expect(
      run.errors.map(({ message }) => message).filter((message) => !run.expectedError?.test(message)),
      'errors',
    ).to.deep.equal([]);
  } catch (error) {
    failure = error;
  }
  const [broken] = run.promises.broken;
  if (broken)
    failure = Object.assign(new Error(`promise ${broken.promise} is broken ${broken.detail}`), {
      broken: run.promises.broken,
    });
  if (!failure) return run;
  const story = run.reports.slice(-25).map(({ at, message }) => `  ${at} ${message}`);
  failure.message = `with ${describeFault(fault)}: ${failure.message}\n${story.join('\n')}`;
  throw failure;
}

function faultsFor(run) {
  const present = new Set(run.store.changes.map(({ object }) => object.kind));
  const kinds = [...present].filter((kind) => kind !== 'Namespace');
  const lags = kinds.flatMap((lagging) => [400, 5000].map((lagMs) => ({ lagging, lagMs })));
  const atWrites = run.writes.slice(run.exploredFrom ?? 0, run.writesInScript).flatMap((_, index) => {
    const write = (run.exploredFrom ?? 0) + index + 1;
    const jump = { kind: 'clock jump', write, jumpMs: write % 2 ? HOUR_MS : -HOUR_MS / 10 };
    return [...['crash before', 'crash after', 'lost reply'].map((kind) => ({ kind, write })), jump];
  });
  return [...lags, ...atWrites];
}

/** Plays a scenario with no fault, then once for each fault, and requires the same end every time. Resolves to the number of runs. */
export async function explore(scenario, pick = () => true) {
  const calm = await play(scenario);
  const faults = faultsFor(calm).filter(pick);
  for (const fault of faults) {
    const run = await play(scenario, fault);
    expect(run.endState(), `the end state with ${describeFault(fault)}`).to.deep.equal(calm.endState());
  }
  return faults.length + 1;
}

function register(title, options, script, stride) {
  it(title, async function () {
    this.timeout(600_000);
    const offset = this.test.fullTitle().length;
    const runs = await explore({ options, script }, (_, index) => (index + offset) % stride === 0);
    this.test.title += ` (${runs} runs)`;
  });
}

export function scenario(title, options, script) {
  register(title, options, script, STRIDE);
}

export function mainScenario(title, options, script) {
  register(title, options, script, 1);
}

/** For scenarios that repeat another style's or provider's. */
export function repeatedScenario(title, options, script) {
  register(title, options, script, STRIDE === 1 ? 1 : STRIDE * 3 + 8);
}
