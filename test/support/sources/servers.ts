// Real servers that hold the contract's data. Each function resolves to its server's URL.
import { mkdirSync } from 'node:fs';
import { freePort } from '../../../src/sandbox/ports.js';
import { until } from '../../../src/sandbox/until.js';
import { succeed } from '../cluster.js';
import { hasValue, SAMPLES, SERIES, STEP } from './data.js';

async function send(url, body) {
  const response = await fetch(url, { method: 'POST', body });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
}

async function listen(supervisor, program, path, argsFor, env) {
  const address = `127.0.0.1:${await freePort()}`;
  const server = supervisor.spawn(program, program, await argsFor(address), { env: { ...process.env, ...env } });
  await until(program, async () => (await fetch(`http://${address}${path}`)).ok, server);
  return `http://${address}`;
}

export async function startVictoriaMetrics(supervisor) {
  const url = await listen(supervisor, 'victoria-metrics', '/health', (address) => [
    `-httpListenAddr=${address}`,
    `-storageDataPath=${supervisor.path('data')}`,
    '-memory.allowedBytes=128MB',
  ]);
  const lines = SAMPLES.map(
    ({ revision, pod, time, value }) => `errors{revision="${revision}",pod="${pod}"} ${value} ${time * 1000}\n`,
  );
  await send(`${url}/api/v1/import/prometheus`, lines.join(''));
  await until('the samples', async () => {
    await send(`${url}/internal/force_flush`);
    const { data } = await (await fetch(`${url}/api/v1/query?nocache=1&query=sum(count_over_time(errors[2h]))`)).json();
    return Number(data.result[0].value[1]) === SAMPLES.length;
  });
  return url;
}

/** It cuts an answer off after this many rows. */
export const INFLUXDB_MAX_ROWS = 20;

export async function startInfluxDb(supervisor) {
  const config = async (address) => `
    reporting-enabled = false
    bind-address = "127.0.0.1:${await freePort()}"
    [meta]
    dir = "${supervisor.path('meta')}"
    [data]
    dir = "${supervisor.path('data')}"
    wal-dir = "${supervisor.path('wal')}"
    [monitor]
    store-enabled = false
    [http]
    bind-address = "${address}"
    max-row-limit = ${INFLUXDB_MAX_ROWS}
  `;
  const url = await listen(supervisor, 'influxd', '/ping', async (address) => [
    `-config=${supervisor.write('influxdb.conf', await config(address))}`,
  ]);
  await send(`${url}/query`, new URLSearchParams({ q: 'CREATE DATABASE apps' }));
  const lines = SAMPLES.map(
    ({ revision, pod, time, value }) => `errors,revision=${revision},pod=${pod} value=${value} ${time}\n`,
  );
  await send(`${url}/write?db=apps&precision=s`, lines.join(''));
  return url;
}

export async function startGraphite(supervisor) {
  for (const { revision, pod, buckets } of SERIES) {
    mkdirSync(supervisor.path(`whisper/errors/${revision}`), { recursive: true });
    const file = supervisor.path(`whisper/errors/${revision}/${pod}.wsp`);
    await succeed('whisper-create', [file, `${STEP}s:3h`]);
    await succeed('whisper-update', [file, ...buckets.filter(hasValue).map(({ start, value }) => `${start}:${value}`)]);
  }
  const { directory } = supervisor;
  // With no carbon to ask, and no database of tags.
  const settings = { SECRET_KEY: 'test', STORAGE_DIR: directory, LOG_DIR: directory, CARBONLINK_HOSTS: [], TAGDB: '' };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  supervisor.write('test_settings.py', lines.join(''));
  const args = (address) => ['runserver', '--noreload', '--nostatic', address];
  const env = { PYTHONPATH: directory, GRAPHITE_SETTINGS_MODULE: 'test_settings' };
  return listen(supervisor, 'graphite-manage', '/version', args, env);
}
