// Runs every test. End-to-end tests mostly wait, so two clusters run at a time, and the other tests use the processor
// time that those leave. A test that counts requests loses some if its proxy has to wait for a core. So at most two
// such files run at once, one for each core of a small machine, and everything else has a lower priority.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';

const { PRIORITY_NORMAL, PRIORITY_BELOW_NORMAL, PRIORITY_LOW } = constants.priority;
const e2e = (...names) => names.map((name) => `test/${name}.e2e.test.ts`);

/** These start two clusters each, so no other end-to-end test runs beside them. */
const TWO_CLUSTERS = e2e('cli/demo', 'cli/detach');
/** The longest file. It has one application, so it needs little of the processor. */
const LONGEST = e2e('charts/chart');
/** As light as that one, and so the first to run beside it. */
const LIGHT = e2e('controller/crash', 'sandbox/sandbox');
/** These count no requests. The longest come first. */
const NOT_COUNTING = e2e(
  'cli/commands',
  'cli/migrate',
  'controller/kruise-clients',
  'controller/providers',
  'controller/admission',
  'packaging/image-contents',
  'simulator/contract',
);

const files = readdirSync('test', { recursive: true })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`)
  .sort();
const needsCluster = (file) => file.endsWith('.e2e.test.ts');
const listed = [...TWO_CLUSTERS, ...LONGEST, ...LIGHT, ...NOT_COUNTING];
const others = files.filter((file) => needsCluster(file) && !listed.includes(file));
const results = [];

/** Prints mocha's report when it ends, so that the reports of several are not mixed. */
async function mocha(name, args, priority) {
  const began = performance.now();
  const child = spawn(process.execPath, ['node_modules/mocha/bin/mocha.js', ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  // Only root may raise a priority, and this process may have been started with a low one.
  setPriority(child.pid, Math.max(priority, getPriority()));
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  const [code] = await once(child, 'close');
  results.push({ name, seconds: Math.round((performance.now() - began) / 1000), failed: code !== 0 });
  process.stdout.write(`\n=== ${name}\n${Buffer.concat(output)}`);
}

/** Takes the files from `queue` one after another. Two callers may share a queue. */
async function drain(queue, priority) {
  for (let file; (file = queue.shift());) await mocha(file, [file], priority);
}

async function runWithClusters() {
  await drain([...TWO_CLUSTERS], PRIORITY_NORMAL);
  const notCounting = [...NOT_COUNTING];
  const lane = async (queue) => {
    await drain(queue, PRIORITY_NORMAL);
    await drain(notCounting, PRIORITY_BELOW_NORMAL);
  };
  await Promise.all([lane([...LIGHT, ...others]), lane([...LONGEST])]);
}

function runWithoutCluster() {
  const args = ['--require', './test/support/slowest-files.ts', ...files.filter((file) => !needsCluster(file))];
  return mocha('the tests that need no cluster', args, PRIORITY_LOW);
}

await Promise.all([runWithClusters(), runWithoutCluster()]);
console.log('\n=== Summary');
for (const { name, seconds, failed } of results.toSorted((a, b) => b.seconds - a.seconds))
  console.log(`${failed ? 'FAILED' : 'passed'} ${String(seconds).padStart(4)} s  ${name}`);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
