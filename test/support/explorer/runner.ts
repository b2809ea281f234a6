import { Command } from 'commander';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { withBundle } from '../bundle.js';
import { SEED } from './seed.js';

const PROGRESS_MS = 20_000;

const program = new Command('npm run explore --')
  .argument('[text]', 'run only the tests with this in their title', '')
  .option('--sample', 'play only the sample of faults that npm test plays')
  .option('--jobs <count>', 'how many processes to use', Number, availableParallelism())
  .parse();
const { sample, jobs } = program.opts();
if (!Number.isInteger(jobs) || jobs < 1) program.error('--jobs must be a whole number above 0');

const began = Date.now();
const done = { tests: 0, of: 0, runs: 0, cpuMs: 0 };
const failed = [];
const minutes = (ms) => `${(ms / 60_000).toFixed(1)} min`;
const progress = () =>
  `${done.tests} of ${done.of} tests, ${done.runs} runs, ${failed.length} failed, in ${minutes(Date.now() - began)} (CPU: ${minutes(done.cpuMs)})`;

function onResult({ title, total, runs, cpuMs, failure }) {
  Object.assign(done, { tests: done.tests + 1, of: total, runs: done.runs + runs, cpuMs: done.cpuMs + cpuMs });
  if (failure === undefined) return;
  failed.push(title);
  console.log(`\nFAILED ${title}\n${failure}\n`);
}

async function work(bundle, directory) {
  const env = { ...(!sample && { EXPLORE_STRIDE: '1', RUNS: '10' }), ...process.env, SEED };
  const worker = fork('node_modules/mocha/bin/mocha.js', ['--no-config', '--timeout=0', bundle], {
    env: { ...env, EXPLORE_CLAIMS: directory, EXPLORE_TITLE: program.args[0] ?? '' },
    // Nearly all that a run allocates dies with it, so a large young generation saves most collections.
    execArgv: ['--max-semi-space-size=64'],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  worker.on('message', onResult);
  const [code] = await once(worker, 'close');
  return code;
}

const tests = readdirSync('test', { recursive: true }).filter((file) => file.endsWith('.explorer.test.ts'));
const files = ['support/explorer/runner-hooks.ts', ...tests.sort()].map((file) => `test/${file}`);
// Ctrl-C ends the workers. This process stays to print what they found, and to remove the bundle.
process.once('SIGINT', () => undefined);
await withBundle(files, async (bundle, directory) => {
  console.log(`Playing ${sample ? 'a sample of the faults' : 'every fault'} with SEED=${SEED}`);
  const timer = setInterval(() => console.log(progress()), PROGRESS_MS);
  const codes = await Promise.all(Array.from({ length: jobs }, () => work(bundle, directory)));
  clearInterval(timer);
  console.log([...failed.map((title) => `FAILED ${title}`), progress()].join('\n'));
  if (done.tests === 0) console.log('No test was run.');
  if (done.tests === 0 || done.tests < done.of || codes.some((code) => code !== 0)) process.exitCode = 1;
});
