import { expect } from 'chai';
import { withDecisionCache, withSharedDecisionCache } from './decision-cache.js';
import { ScenarioRun } from './scenario-run.js';
import { numberFrom, SEED } from './seed.js';

const HOUR_MS = 3_600_000;
/** `npm test` plays every fault of the main scenarios, and one in this many of the others. `npm run explore` plays all. */
const STRIDE = Number(process.env.EXPLORE_STRIDE ?? 97);
const MATRIX_STRIDE = 8;

/** For a test that plays many runs. It is there to end a hang, so it is far above what any takes on a busy machine. */
export const SIMULATION_TIMEOUT_MS = STRIDE === 1 ? HOUR_MS : HOUR_MS / 6;

/** Plays only the fault with this description, to replay a failure. */
const { FAULT } = process.env;

/** How many runs this process has played. */
export const tally = { runs: 0 };

before(() => console.log(`The explorer's sample is that of SEED=${SEED}`));

function describeFault({ kind, write, jumpMs, lagging, lagMs }) {
  if (lagging) return `the ${lagging} cache ${lagMs} ms late`;
  return kind ? `${kind}${kind === 'clock jump' ? ` of ${jumpMs} ms` : ''} at write ${write}` : 'no fault';
}

/** Plays a scenario once. Resolves to the run, and rejects with the broken promise or the unmet expectation. */
export async function play({ options, script }, fault = {}) {
  const run = new (options?.Run ?? ScenarioRun)(options, fault);
  tally.runs++;
  let failure;
  try {
    await run.install();
    await script(run);
    await run.rest();
    run.writesInScript ??= run.writes.length;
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
  const kinds = [...present].filter((kind) => !['Namespace', 'Node', 'ResourceQuota'].includes(kind));
  const lags = kinds.flatMap((lagging) => [400, 5000].map((lagMs) => ({ lagging, lagMs })));
  const atWrites = run.writes.slice(run.exploredFrom ?? 0, run.writesInScript).flatMap((_, index) => {
    const write = (run.exploredFrom ?? 0) + index + 1;
    const jump = { kind: 'clock jump', write, jumpMs: write % 2 ? HOUR_MS : -HOUR_MS / 10 };
    return [...['crash before', 'crash after', 'lost reply'].map((kind) => ({ kind, write })), jump];
  });
  return [...lags, ...atWrites];
}

/** Plays each picked fault, and requires the same end as with none. Resolves to the number of runs. */
async function playFaults(scenario, pick, onFailure) {
  const undisturbed = await play(scenario);
  const expected = undisturbed.endState();
  const faults = faultsFor(undisturbed).filter((fault, index) =>
    pick(fault, index, undisturbed.writes[fault.write - 1]),
  );
  for (const fault of faults) {
    try {
      const actual = (await play(scenario, fault)).endState();
      expect(actual, `the end state with ${describeFault(fault)}`).to.deep.equal(expected);
    } catch (error) {
      onFailure(error, fault);
    }
  }
  return faults.length + 1;
}

/** Plays a scenario with no fault, then once for each fault, up to the first failure. Resolves to the number of runs. */
export function explore(scenario, pick = () => true) {
  return withDecisionCache(() =>
    playFaults(scenario, pick, (error) => {
      throw error;
    }),
  );
}

/** The command that runs one test again, with `variable` set. */
export function replayCommand(test, variable, value) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const title = `^${test.fullTitle().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}$`;
  return `${variable}=${quoted(value)} npx mocha 'test/**/*.explorer.test.ts' -g ${quoted(title)}`;
}

/** One error that tells the first failure in full, and names every other. */
function summarize(test, [first, ...others]) {
  const lines = others.map(({ error }) => `Also ${error.message.split('\n')[0]}`);
  const replay = `To replay one: ${replayCommand(test, 'FAULT', describeFault(first.fault))}`;
  return Object.assign(first.error, { message: [first.error.message, ...lines, replay].join('\n') });
}

/** `strideAt` gives the stride for the faults at a write. */
function register(title, options, script, strideAt) {
  it(title, async function () {
    this.timeout(SIMULATION_TIMEOUT_MS);
    const offset = numberFrom(`${SEED} ${this.test.fullTitle()}`);
    const pick = (fault, index, write) =>
      FAULT ? describeFault(fault) === FAULT : (index + offset) % strideAt(write) === 0;
    const failures = [];
    const playAll = () => playFaults({ options, script }, pick, (error, fault) => failures.push({ error, fault }));
    // A replay makes every decision anew, so that a breakpoint in one is hit.
    const runs = await (FAULT ? playAll() : withSharedDecisionCache(playAll));
    if (failures.length > 0) throw summarize(this.test, failures);
    this.test.title += ` (${runs} runs)`;
  });
}

export function scenario(title, options, script) {
  register(title, options, script, () => STRIDE);
}

export function mainScenario(title, options, script) {
  register(title, options, script, () => 1);
}

/** For scenarios that repeat another style's or provider's. */
export function repeatedScenario(title, options, script) {
  register(title, options, script, () => (STRIDE === 1 ? 1 : STRIDE * 3 + 8));
}

/** For the cells of a large matrix, of which a sample plays only some. */
export function sampledScenario(title, options, script, oneIn = MATRIX_STRIDE) {
  const picked = numberFrom(`${SEED} ${options.style} ${options.provider} ${title}`) % oneIn === 0;
  if (picked || FAULT || process.env.EXPLORE_STRIDE) repeatedScenario(title, options, script);
}

/** For a contract's scenarios. A sample plays all with a canary Deployment and an HTTPRoute, and some with the others. */
export function contractScenario(title, options, script) {
  const { style = 'canary', provider = 'httpRoute', wrap } = options;
  (style === 'canary' && provider === 'httpRoute' && !wrap ? repeatedScenario : sampledScenario)(
    title,
    options,
    script,
  );
}

/** Its sample is denser at the writes that change `field` of status. */
export function scenarioAbout(field, title, options, script) {
  register(title, options, script, (write) => (write?.patch?.body.status?.[field] ? Math.min(STRIDE, 5) : STRIDE));
}
