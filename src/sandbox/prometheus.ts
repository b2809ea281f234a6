import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { freePort } from './ports.js';
import type { SandboxProcess } from './processes.js';
import type { Sandbox } from './sandbox.js';
import { until } from './until.js';

function podLabel(name: string): object {
  return { source_labels: [`__meta_kubernetes_pod_label_${name}`], target_label: name };
}

function configFor({ kubeconfig, proxyMetricsPort }: Sandbox): object {
  // Only pod addresses are kept, and they are mapped to 127.18.x.y, so that every scrape goes to loopback.
  const podAddress = { source_labels: ['__address__'], regex: '198\\.18\\.(\\d+\\.\\d+:\\d+)' };
  return {
    global: { scrape_interval: '1s' },
    scrape_configs: [
      { job_name: 'traefik', static_configs: [{ targets: [`127.0.0.1:${proxyMetricsPort}`] }] },
      {
        job_name: 'pods',
        kubernetes_sd_configs: [{ role: 'pod', kubeconfig_file: kubeconfig }],
        relabel_configs: [
          { ...podAddress, action: 'keep' },
          { ...podAddress, target_label: '__address__', replacement: '127.18.$1' },
          { source_labels: ['__meta_kubernetes_namespace'], target_label: 'namespace' },
          { source_labels: ['__meta_kubernetes_pod_name'], target_label: 'pod' },
          ...['pod_template_hash', 'controller_revision_hash'].map(podLabel),
        ],
      },
    ],
  };
}

/** A real Prometheus that scrapes the sandbox's Traefik and pods every second. It keeps its port and data across restarts. */
export class SandboxPrometheus {
  private process: SandboxProcess | undefined;

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly program: string,
    readonly url: string,
  ) {}

  static async start(sandbox: Sandbox, program: string): Promise<SandboxPrometheus> {
    const prometheus = new SandboxPrometheus(sandbox, program, `http://127.0.0.1:${await freePort()}`);
    await prometheus.start();
    return prometheus;
  }

  /** Resolves once it answers queries. */
  async start(): Promise<void> {
    const { sandbox, url } = this;
    const { host, port } = new URL(url);
    const name = `prometheus-${port}`;
    const config = join(sandbox.directory, `${name}.yaml`);
    writeFileSync(config, stringify(configFor(sandbox), { aliasDuplicateObjects: false }));
    this.process = sandbox.spawn(name, this.program, [
      `--config.file=${config}`,
      `--storage.tsdb.path=${join(sandbox.directory, name)}`,
      `--web.listen-address=${host}`,
    ]);
    await until('Prometheus', async () => (await fetch(`${url}/-/ready`)).ok, this.process);
  }

  async stop(): Promise<void> {
    await this.process?.kill('SIGTERM');
  }
}
