import { setTimeout as sleep } from 'node:timers/promises';
import { PODS } from '../../src/core/objects/kinds.js';
import { sample } from '../support/sample.js';
import { repeat, report } from './figures.js';
import { FOREIGN, inLanes } from './rig.js';
import { TWO_STEPS, unpaused } from './steps.js';

const SCRAPE_SECONDS = 30;
const IDLE_SECONDS = 2 * SCRAPE_SECONDS;

/** Starts the controller, and lets it take its first look at every Rollout. */
async function start(rig, label) {
  const runs = await repeat(Math.min(rig.options.runs, 3), async (run) => {
    if (run > 0) await rig.stopController();
    const ready = await rig.startController();
    await rig.untilIdle();
    return { ready, cpu: rig.cpuSeconds() };
  });
  const column = (key) => runs.map((each) => each[key]);
  report(`${label}: start until ready`, column('ready'), 's');
  report('  CPU until idle', column('cpu'), 's');
}

async function idle(rig) {
  const since = Date.now();
  const scrapeAndRest = () => rig.metrics().then(() => sleep(SCRAPE_SECONDS * 1000));
  // V8 compacts its heap once, some 20 s after the work of starting.
  await scrapeAndRest();
  const cpu = rig.cpuSeconds();
  await repeat(IDLE_SECONDS / SCRAPE_SECONDS, scrapeAndRest);
  const { reads, writes } = rig.requests(since);
  report(`  requests in ${SCRAPE_SECONDS + IDLE_SECONDS} idle seconds`, reads.length + writes.length);
  report(`  share of a core in the last ${IDLE_SECONDS}`, (100 * (rig.cpuSeconds() - cpu)) / IDLE_SECONDS, '%');
  report('  peak memory', rig.peakMiB, 'MiB');
}

export async function fleet(rig) {
  for (const size of rig.options.sizes ?? [100, 300, 1000]) {
    await rig.apps(size - rig.made, { replicas: rig.options.pods, steps: TWO_STEPS });
    await rig.stopController();
    await start(rig, `${size} Rollouts`);
    await idle(rig);
  }
}

export async function large(rig) {
  for (const replicas of rig.options.sizes ?? [500, 5000]) {
    const [name] = await rig.apps(1, { replicas, steps: unpaused(['20%', '20%'], ['50%', '50%']) });
    await rig.untilIdle();
    const [since, cpu] = [Date.now(), rig.cpuSeconds()];
    report(`a release of ${replicas} pods`, await rig.release(name), 's');
    report('  writes', rig.requests(since).writes.length);
    report('  CPU', rig.cpuSeconds() - cpu, 's');
    report('  peak memory', rig.peakMiB, 'MiB');
  }
}

/** The pods are in the Rollout's own namespace, so only their labels tell them from its pods. Nothing runs them. */
export async function foreign(rig) {
  const [app] = await rig.apps(1, { replicas: 2, steps: TWO_STEPS });
  const { spec } = sample().deployment.spec.template;
  let made = 0;
  for (const size of rig.options.sizes ?? [100_000]) {
    await rig.stopController();
    const names = Array.from({ length: size - made }, () => `${FOREIGN}-${made++}`);
    await inLanes(names, 16, (name) => {
      const metadata = { ...app, name, labels: { app: FOREIGN } };
      return rig.client.create(PODS, { apiVersion: 'v1', kind: PODS.kind, metadata, spec });
    });
    await start(rig, `beside ${size} pods of others`);
    report('  a release', await rig.release(app), 's');
    report('  peak memory', rig.peakMiB, 'MiB');
  }
}
