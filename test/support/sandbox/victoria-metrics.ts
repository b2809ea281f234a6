import { freePort } from '../../../src/sandbox/ports.js';
import { scrapeConfigFor } from '../../../src/sandbox/prometheus.js';
import { until } from '../../../src/sandbox/until.js';

const PROGRAM = 'victoria-metrics';

/** Scrapes what the sandbox's Prometheus does, and `targets`. Its settings for queries are the defaults. */
export async function startVictoriaMetrics(sandbox, targets) {
  const { supervisor } = sandbox;
  const config = scrapeConfigFor(sandbox);
  config.scrape_configs.push({ job_name: 'others', static_configs: [{ targets }] });
  const address = `127.0.0.1:${await freePort()}`;
  const server = supervisor.spawn(PROGRAM, PROGRAM, [
    `-httpListenAddr=${address}`,
    `-storageDataPath=${supervisor.path(`${PROGRAM}-data`)}`,
    `-promscrape.config=${supervisor.write(`${PROGRAM}.json`, JSON.stringify(config))}`,
    '-promscrape.kubernetesSDCheckInterval=1s',
    '-memory.allowedBytes=128MB',
  ]);
  await until('VictoriaMetrics', async () => (await fetch(`http://${address}/health`)).ok, server);
  return `http://${address}`;
}
