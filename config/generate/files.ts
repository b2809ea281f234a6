import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { toYaml } from '../../src/cli/common/yaml.js';
import { webhooksByKind } from '../../src/controller/admission/webhooks.js';
import { allCrds } from '../../src/core/api/crd.js';
import type { KubeObject } from '../../src/core/objects/object.js';
import { alertRules } from './alerts.js';
import { fleetDashboard, releaseDashboard } from './dashboards.js';
import { fieldReference } from './field-reference.js';
import { controllerFlagTable } from './flag-table.js';
import { withTable } from './markdown.js';
import { PERMISSIONS } from './permissions.js';
import { providerTable } from './provider-table.js';
import { ROOT } from './root.js';

const CHART = 'charts/sluice';
const NAMESPACE = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'sluice-system', labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
};

/** Contents by path from the project's root. */
export type Files = Record<string, string>;

function yaml(source: string, ...documents: object[]): string {
  return `# Generated from ${source} by "npm run generate".\n${documents.map(toYaml).join('---\n')}`;
}

function json(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

function pageWith(path: string, table: string[][]): Files {
  return { [path]: withTable(readFileSync(join(ROOT, path), 'utf8'), table) };
}

export function filesFromCode(): Files {
  const crds = allCrds();
  return {
    'config/crd/rollouts.yaml': yaml('src/core/api', ...crds),
    ...Object.fromEntries(
      crds.map((crd) => [
        `${CHART}/generated/crds/${crd.metadata.name.replace(/\..*/, '')}.yaml`,
        yaml('src/core/api', crd),
      ]),
    ),
    [`${CHART}/generated/webhooks.yaml`]: yaml(
      'src/controller/admission',
      webhooksByKind((path) => ({ service: { path } })),
    ),
    [`${CHART}/generated/permissions.yaml`]: yaml('config/generate/permissions.ts', PERMISSIONS),
    [`${CHART}/generated/alerts.yaml`]: yaml('config/generate/alerts.ts', alertRules()),
    [`${CHART}/generated/dashboards/sluice-fleet.json`]: json(fleetDashboard()),
    [`${CHART}/generated/dashboards/sluice-release.json`]: json(releaseDashboard()),
    'docs/reference/fields.md': fieldReference(),
    ...pageWith('docs/reference/providers.md', providerTable()),
    ...pageWith('docs/reference/controller.md', controllerFlagTable()),
  };
}

/** Renders the chart as it is on disk, so the files from code must be written first. */
export function filesFromChart(helm: string): Files {
  const args = [
    'template',
    'sluice',
    CHART,
    '--namespace',
    NAMESPACE.metadata.name,
    '--no-hooks',
    '--set',
    'crds.install=false',
  ];
  const rendered = execFileSync(helm, args, {
    cwd: ROOT,
    encoding: 'utf8',
    env: { ...process.env, KUBECONFIG: devNull },
  });
  const objects = parseAllDocuments(rendered).map((document) => document.toJS() as KubeObject);
  return { 'config/install/sluice.yaml': yaml(CHART, NAMESPACE, ...objects) };
}
