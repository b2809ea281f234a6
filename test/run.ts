// Runs every test. End-to-end tests mostly wait, so two clusters run at a time, and the other tests use the processor
// time that those leave, at a low priority: a test that counts requests loses some if its proxy has to wait for a core.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { withBundle } from './support/bundle.js';

const { PRIORITY_NORMAL, PRIORITY_LOW } = constants.priority;
const e2e = (...names) => names.map((name) => `test/${name}.e2e.test.ts`);

/** These start two clusters each, so no other end-to-end test runs beside them. */
const TWO_CLUSTERS = e2e('cli/demo', 'cli/detach');
/** These start first, so that neither cluster is left with a long file at the end. */
const LONGEST = e2e('charts/chart', 'cli/migrate', 'cli/commands', 'controller/crash');
/** A test that runs at a low priority gets little of a busy processor, so its time says nothing about it. */
const LOW_PRIORITY_TIMEOUT_MS = 300_000;

const files = readdirSync('test', { recursive: true })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`)
  .sort();
const withCluster = files.filter((file) => file.endsWith('.e2e.test.ts'));
const sharingCluster = withCluster.filter((file) => readFileSync(file, 'utf8').includes('useSharedCluster('));
const others = withCluster.filter((file) => ![...TWO_CLUSTERS, ...LONGEST, ...sharingCluster].includes(file));
const results = [];

/** Prints mocha's report when it ends, so that the reports of several are not mixed. */
function mocha({ name, files, flags = [], priority = PRIORITY_NORMAL }) {
  return withBundle(files, async (bundle) => {
    const began = performance.now();
    const args = ['node_modules/mocha/bin/mocha.js', '--no-config', '--forbid-only', ...flags, bundle];
    // Nearly all that a test allocates dies young, so a large young generation saves most collections.
    const child = spawn(process.execPath, ['--max-semi-space-size=64', ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
    // Only root may raise a priority, and this process may have been started with a low one.
    setPriority(child.pid, Math.max(priority, getPriority()));
    const output = [];
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
    const [code] = await once(child, 'close');
    results.push({ name, seconds: Math.round((performance.now() - began) / 1000), failed: code !== 0 });
    process.stdout.write(`\n=== ${name}\n${Buffer.concat(output)}`);
  });
}

const alone = (file) => ({ name: file, files: [file] });

/** Takes the jobs from `queue` one after another. Two callers may share a queue. */
async function drain(queue) {
  for (let job; (job = queue.shift());) await mocha(job);
}

async function runWithClusters() {
  await drain(TWO_CLUSTERS.map(alone));
  const shared = { name: 'the tests that share a cluster', files: sharingCluster };
  const queue = [shared, ...[...LONGEST, ...others].map(alone)];
  await Promise.all([drain(queue), drain(queue)]);
}

function runWithoutCluster() {
  return mocha({
    name: 'the tests that need no cluster',
    files: ['test/support/slowest-suites.ts', ...files.filter((file) => !withCluster.includes(file))],
    flags: [`--timeout=${LOW_PRIORITY_TIMEOUT_MS}`],
    priority: PRIORITY_LOW,
  });
}

await Promise.all([runWithClusters(), runWithoutCluster()]);
console.log('\n=== Summary');
for (const { name, seconds, failed } of results.toSorted((a, b) => b.seconds - a.seconds))
  console.log(`${failed ? 'FAILED' : 'passed'} ${String(seconds).padStart(4)} s  ${name}`);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
