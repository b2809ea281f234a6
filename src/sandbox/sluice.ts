import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { isRecord, parseJson } from '../core/objects/json.js';
import type { KubeObject } from '../core/objects/object.js';
import type { SandboxProcess } from './processes.js';
import type { Sandbox } from './sandbox.js';
import { until } from './until.js';

const ROOT = new URL('../../', import.meta.url);

export const CLI = fileURLToPath(new URL('dist/cli/main.js', ROOT));

export interface LogLine {
  level: string;
  message: string;
  rollout?: string;
  step?: string;
  stage?: string;
  reason?: string;
}

/** Reads the objects in one of the project's own files under config/. */
export function readConfig(path: string): KubeObject[] {
  const text = readFileSync(new URL(`config/${path}`, ROOT), 'utf8');
  return parseAllDocuments(text).map((document) => document.toJS() as KubeObject);
}

/** Starts the built controller in the sandbox, and resolves once it is ready. */
export async function startController(
  { supervisor, controllerKubeconfig }: Sandbox,
  ports: Record<'webhook' | 'metrics' | 'health', number>,
  onLog: (line: LogLine) => void,
  flags: string[],
  cli = CLI,
): Promise<SandboxProcess> {
  const controller = supervisor.spawn('sluice', process.execPath, [
    cli,
    'controller',
    `--kubeconfig=${controllerKubeconfig}`,
    `--webhook-url=https://127.0.0.1:${ports.webhook}`,
    `--metrics-bind-address=127.0.0.1:${ports.metrics}`,
    `--health-probe-bind-address=127.0.0.1:${ports.health}`,
    ...flags,
  ]);
  controller.onLine((line) => {
    const parsed = parseJson(line);
    onLog({ level: 'error', message: line, ...(isRecord(parsed) && parsed) });
  });
  await until('the controller', async () => (await fetch(`http://127.0.0.1:${ports.health}/readyz`)).ok, controller);
  return controller;
}
