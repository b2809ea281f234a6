import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { isRecord, parseJson } from '../core/objects/json.js';
import type { KubeObject } from '../core/objects/object.js';
import { freePort } from './ports.js';
import type { SandboxProcess } from './processes.js';
import type { Sandbox } from './sandbox.js';
import { until } from './until.js';

const ROOT = new URL('../../', import.meta.url);

export const CLI = fileURLToPath(new URL('dist/cli/main.js', ROOT));

export interface LogLine {
  timestamp?: string;
  level: string;
  message: string;
  rollout?: string;
  step?: string;
  stage?: string;
  reason?: string;
}

/** Reads the objects in one of the project's own files under config/. */
export function readConfig(path: string): KubeObject[] {
  return parseAllDocuments(readFileSync(new URL(`config/${path}`, ROOT), 'utf8')).map(
    (document) => document.toJS() as KubeObject,
  );
}

/** The built controller as a process of the sandbox. It keeps its ports across restarts. */
export class SandboxController {
  private process: SandboxProcess | undefined;

  private constructor(
    private readonly sandbox: Sandbox,
    readonly ports: Record<'webhook' | 'metrics' | 'health', number>,
    private readonly onLog: (line: LogLine) => void,
    private readonly flags: string[],
  ) {}

  static async start(
    sandbox: Sandbox,
    onLog: (line: LogLine) => void,
    flags: string[] = [],
  ): Promise<SandboxController> {
    const ports = { webhook: await freePort(), metrics: await freePort(), health: await freePort() };
    const controller = new SandboxController(sandbox, ports, onLog, flags);
    await controller.start();
    return controller;
  }

  /** Resolves once it is ready. */
  async start(): Promise<void> {
    const { webhook, metrics, health } = this.ports;
    this.process = this.sandbox.spawn('sluice', process.execPath, [
      CLI,
      'controller',
      `--kubeconfig=${this.sandbox.controllerKubeconfig}`,
      `--webhook-url=https://127.0.0.1:${webhook}`,
      `--metrics-bind-address=127.0.0.1:${metrics}`,
      `--health-probe-bind-address=127.0.0.1:${health}`,
      ...this.flags,
    ]);
    this.process.onLine((line) => {
      const parsed = parseJson(line);
      this.onLog({ level: 'error', message: line, ...(isRecord(parsed) && parsed) });
    });
    await until('the controller', async () => (await fetch(`http://127.0.0.1:${health}/readyz`)).ok, this.process);
  }

  async kill(signal: NodeJS.Signals): Promise<void> {
    await this.process?.kill(signal);
  }
}
