import { ROLLOUTS } from '../../core/api/rollout.js';
import { isRollout } from '../../core/reconcile/relations.js';
import { startLoad } from '../../sandbox/load.js';
import { freePort } from '../../sandbox/ports.js';
import { startPrometheus } from '../../sandbox/prometheus.js';
import { startSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import { readConfig, startController, type LogLine } from '../../sandbox/sluice.js';
import { findToolSet, findTools, PROMETHEUS, ToolsUnavailable, type Tools } from '../../sandbox/tools.js';
import { until } from '../../sandbox/until.js';
import type { Dashboard } from '../dashboard/server.js';
import { printAccessInstructions, serveDashboard } from './keep.js';
import { isLost } from './request-stats.js';
import { SampleRelease } from './sample-release.js';
import { HOST, SAMPLE, sampleDeployment, sampleObjects, withAnalysis } from './sample.js';
import { Screen } from './screen.js';
import { runOnSimulator } from './simulated.js';

const PROXY_LAG_MS = 1000;

function printLogLine(screen: Screen, { level, message, rollout, stage, reason }: LogLine): void {
  if (stage === 'started') screen.line(`  ${message}`);
  else if (level !== 'info' || (rollout && !stage && reason !== 'StepPaused')) screen.line(message);
}

async function installSample(sandbox: Sandbox): Promise<void> {
  await sandbox.apply(sampleObjects().map(withAnalysis), { namespace: SAMPLE.namespace });
  await until(
    'the Rollout to be adopted',
    async () => (await sandbox.client.get(ROLLOUTS, SAMPLE))?.status?.phase === 'Healthy',
  );
  await until('the proxy to serve v1', async () => {
    const load = startLoad({ port: sandbox.proxyPort, host: HOST, ratePerSecond: 100 });
    await until('an answer', () => load.samples.length > 0);
    return !(await load.stop()).some(isLost);
  });
}

async function runReleases(sandbox: Sandbox, screen: Screen): Promise<boolean> {
  await installSample(sandbox);
  const target = { port: sandbox.proxyPort, host: HOST };
  const plain = startLoad({ ...target, ratePerSecond: 100 });
  const withHeader = startLoad({ ...target, ratePerSecond: 20, headers: { 'x-canary': 'true' } });
  const release = new SampleRelease(sandbox, sampleDeployment(), { plain, withHeader }, screen);
  try {
    screen.heading('Releasing v2');
    await release.deploy('v2');
    await release.follow(({ history }) => history?.length === 1);

    screen.heading('Releasing v3, which fails 30% of its requests');
    await release.deploy('v3', { 'sandbox.sluice.dev/error-rate': '0.3' });
    await release.follow(({ history }) => history?.length === 2);
    screen.heading('Reverting the template to v2');
    await release.deploy('v2');
    await release.follow(({ phase }) => phase === 'Healthy');
  } finally {
    await Promise.all([plain.stop(), withHeader.stop()]);
  }
  const samples = [...plain.samples, ...withHeader.samples];
  const lost = samples.filter(isLost).length;
  const failed = samples.filter((sample) => !isLost(sample) && sample.status !== 200).length;
  screen.heading(`v3 itself answered ${failed} requests with an error.`);
  screen.print(`${samples.length} requests sent, ${lost} lost.`);
  return lost === 0;
}

async function findPrograms(screen: Screen): Promise<Tools & { prometheus: string }> {
  const progress = screen.line.bind(screen);
  return { ...(await findTools(progress)), ...(await findToolSet(PROMETHEUS, progress)) };
}

/** Resolves to whether no request was lost. */
export async function runDemo({ keep }: { keep?: boolean }): Promise<boolean> {
  const screen = new Screen();
  const tools = await findPrograms(screen).catch((error: unknown) => {
    if (!(error instanceof ToolsUnavailable) || keep) throw error;
    screen.print(`${error.message}\n\nWith no cluster to be had, the demo runs on Sluice's in-memory model.`);
  });
  if (!tools) return runOnSimulator(screen, sampleObjects(), PROXY_LAG_MS / 1000);
  screen.line(`Starting etcd, the Kubernetes control plane, and Traefik ${PROXY_LAG_MS / 1000}s behind it`);
  const delayEvent = (deliver: () => void): void => void setTimeout(deliver, PROXY_LAG_MS).unref();
  const sandbox = await startSandbox({ tools, crds: readConfig('crd/rollouts.yaml'), delayEvent });
  let dashboard: Dashboard | undefined;
  try {
    screen.line('Starting Prometheus and the controller, and applying a sample with a Rollout');
    const prometheusUrl = `http://127.0.0.1:${await freePort()}`;
    await startPrometheus(sandbox, tools.prometheus, prometheusUrl);
    const ports = { webhook: await freePort(), metrics: await freePort(), health: await freePort() };
    await startController(sandbox, ports, printLogLine.bind(undefined, screen), [`--prometheus-url=${prometheusUrl}`]);
    if (keep) dashboard = await serveDashboard(sandbox, screen);
    const lossless = await runReleases(sandbox, screen);
    if (dashboard) {
      // Remove the analysis: with the load stopped, its check would wait for requests for ever.
      await sandbox.apply(sampleObjects().filter(isRollout), { namespace: SAMPLE.namespace });
      printAccessInstructions(screen, sandbox, {
        kubectl: tools.kubectl,
        dashboard,
        metricsPort: ports.metrics,
      });
      // Wait for Ctrl-C, which ends this process. The sandbox's watchdog then cleans up.
      await new Promise<never>(() => undefined);
    }
    return lossless;
  } finally {
    dashboard?.stop();
    await sandbox.stop();
  }
}
