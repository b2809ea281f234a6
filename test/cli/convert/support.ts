import { expect } from 'chai';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { parseManifests } from '../../../src/cli/common/manifests/manifests.js';
import { convert } from '../../../src/cli/convert/convert.js';
import { checkRollout, isMeantAsRollout } from '../../../src/cli/lint/check-rollout.js';
import { planRelease } from '../../../src/cli/plan/plan.js';
import { subjectsOf } from '../../../src/cli/plan/subjects.js';

export function object(apiVersion, kind, name, spec, metadata = {}) {
  return { apiVersion, kind, metadata: { name, namespace: 'shop', ...metadata }, spec };
}

export function pods({ preStop = true, ...container } = {}) {
  const lifecycle = preStop ? { preStop: { sleep: { seconds: 10 } } } : undefined;
  return {
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'web:v1', lifecycle, ...container }] },
    },
  };
}

export const deployment = (spec = {}) => object('apps/v1', 'Deployment', 'web', { replicas: 4, ...pods(), ...spec });
export const service = (name, selector = { app: 'web' }) =>
  object('v1', 'Service', name, { selector, ports: [{ port: 80 }] });

export function ingress(port = { number: 80 }) {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port } } }];
  return object('networking.k8s.io/v1', 'Ingress', 'web', { rules: [{ host: 'shop.test', http: { paths } }] });
}

export const asText = (objects) => objects.map((each) => JSON.stringify(each)).join('\n---\n');

/** Converts objects, or a file's contents. Every Rollout that it prints must pass lint, and every warning be a comment too. */
export async function converted(input, provider) {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-convert-'));
  const file = join(folder, 'in.yaml');
  writeFileSync(file, Array.isArray(input) ? asText(input) : input);
  const { yaml, findings } = await convert([file], provider).finally(() => rmSync(folder, { recursive: true }));
  const manifests = parseManifests(yaml, 'out.yaml');
  const rollouts = manifests.filter(isMeantAsRollout);
  for (const each of rollouts)
    expect(checkRollout(each).findings.filter(({ severity }) => severity === 'error')).to.eql([]);
  const warnings = findings.filter(({ severity }) => severity !== 'note').map(({ message }) => message);
  expect(yaml.match(/^[ -]*# Warning: /gm)?.length ?? 0, yaml).to.be.at.least(warnings.length);

  const objects = manifests.map(({ value }) => value);
  const { canary, blueGreen } = rollouts[0]?.value.spec.strategy ?? {};
  const strategy = canary ?? blueGreen;
  return {
    yaml,
    findings,
    warnings,
    said: warnings.join('\n'),
    objects,
    canary,
    blueGreen,
    strategy,
    /** As "replicas traffic pause". */
    steps: strategy?.steps.map(({ replicas, traffic, matches, mirror, pause }) =>
      [replicas, traffic, matches && 'matches', mirror && `mirror:${mirror}`, pause.duration ?? 'approve']
        .filter((each) => each !== undefined)
        .join(' '),
    ),
    analyses: strategy?.steps.map(({ analysis = strategy.analysis }) => analysis),
    checks: strategy?.steps.flatMap(({ analysis = strategy.analysis }) => analysis?.checks ?? []),
    values: parse(yaml.split(/^#\n/m)[1]?.replace(/^# /gm, '') ?? '{}'),
    get: (kind, name = 'web') => objects.find((each) => each.kind === kind && each.metadata.name === name),
    async plan() {
      const { lines, sound } = await planRelease(subjectsOf(manifests)[0], { podStartSeconds: 1 });
      expect(sound, lines.join('\n')).to.equal(true);
      return lines.join('\n');
    },
  };
}

export const ARGO = 'argoproj.io/v1alpha1';
export const argo = (strategy, spec = {}) =>
  object(ARGO, 'Rollout', 'web', { replicas: 4, ...pods(), strategy, ...spec });
export const template = (metrics, spec = {}, name = 'checks') =>
  object(ARGO, 'AnalysisTemplate', name, { metrics, ...spec });
export const analysis = (args) => ({ templates: [{ templateName: 'checks' }], args });

/** A canary behind nginx, with the objects that it names. */
export function routed(canary, spec) {
  const names = {
    stableService: 'web',
    canaryService: 'web-next',
    trafficRouting: { nginx: { stableIngress: 'web' } },
  };
  return [argo({ canary: { ...names, ...canary } }, spec), service('web'), service('web-next'), ingress()];
}

export function prometheus(query = 'sum(up)', more = {}, provider = {}) {
  const settings = { address: 'http://prometheus.monitoring:9090', query, ...provider };
  return { name: 'up', successCondition: 'result[0] >= 1', provider: { prometheus: settings }, ...more };
}

export const FLAGGER = 'flagger.app/v1beta1';

export function canary(analysis = {}, spec = {}) {
  return object(FLAGGER, 'Canary', 'web', {
    provider: 'istio',
    targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    ...spec,
    service: { port: 80, targetPort: 8080, ...spec.service },
    analysis: {
      interval: '20s',
      threshold: 1,
      ...(!analysis.iterations && { stepWeight: 25, maxWeight: 50 }),
      ...analysis,
    },
  });
}
