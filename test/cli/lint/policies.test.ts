import { expect } from 'chai';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { parseManifests } from '../../../src/cli/common/manifests/manifests.js';
import { lint, reportText } from '../../../src/cli/lint/lint.js';
import { planRelease } from '../../../src/cli/plan/plan.js';
import { subjectsOf } from '../../../src/cli/plan/subjects.js';
import { INVALID_POLICIES, policy } from '../../support/policy.js';
import { sample, strategyIn, TWO_STEPS } from '../../support/sample.js';

const CRASHES = { name: 'crashes', pods: {} };
const GATE = { name: 'gate', when: 'BeforePromotion', url: 'https://gate.example/' };

function stepless(options) {
  const manifests = sample(options);
  delete strategyIn(manifests.rollout).steps;
  manifests.rollout.metadata.namespace = 'shop';
  return manifests;
}

describe('lint, with policies', () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'sluice-lint-'))));
  afterEach(() => rmSync(folder, { recursive: true }));
  /** Each object goes into a file of its own, in this order. */
  const check = (...objects) => {
    for (const [index, each] of objects.entries())
      writeFileSync(join(folder, `${index}.yaml`), typeof each === 'string' ? each : stringify(each));
    return lint([folder]);
  };
  const messages = async (severity, ...objects) =>
    (await check(...objects)).findings.filter((each) => each.severity === severity).map(({ message }) => message);

  for (const [spec, field, cause] of INVALID_POLICIES) {
    it(`refuses a policy whose ${field} ${cause}`, async () => {
      const [error, ...others] = await messages('error', policy(spec));
      expect(error).to.include(field).and.include(cause);
      expect(others).to.deep.equal([]);
    });
  }

  it('names a misspelt field, kind and day at their lines', async () => {
    const { findings } = await check(
      stringify(policy({ window: [] })),
      stringify({ ...policy({}), kind: 'RolloutPolicies' }),
      stringify(policy({ windows: [{ days: ['Monday'], from: '09:00', to: '16:00' }] })),
    );
    expect(findings.map(({ line, message }) => `${line} ${message}`)).to.deep.equal([
      '6 spec.window: unknown field; did you mean "windows"?',
      '2 kind: must be RolloutPolicy',
      '8 spec.windows[0].days[0]: Invalid option: expected one of "Mon"|"Tue"|"Wed"|"Thu"|"Fri"|"Sat"|"Sun"',
    ]);
  });

  it('reads times with no quotes, in a file from Windows', async () => {
    const spec = [
      'windows: [{ from: 9:00, to: 16:00 }]',
      'freezes: [{ from: 2027-11-25T00:00:00Z, to: 2027-11-30T00:00:00+01:00 }]',
    ];
    const lines = [
      '\ufeffapiVersion: sluice.dev/v1',
      'kind: RolloutPolicy',
      'metadata: { name: a }',
      'spec:',
      ...spec.map((each) => `  ${each}`),
    ];
    expect(reportText(await check(lines.join('\r\n')))).to.deep.equal([
      '0 Rollouts and 1 policy checked: 0 errors, 0 warnings.',
    ]);
  });

  it('needs steps from somewhere', async () => {
    expect(await messages('error', stepless().rollout)).to.deep.equal([
      'spec.strategy.canary.steps: needs at least one step, here or in the defaults of a RolloutPolicy',
    ]);
  });

  it('takes each default from the first policy by name, in any file, and says where each part is from', async () => {
    const { rollout } = stepless({ strategy: { abortOnDeadline: false } });
    const later = {
      defaults: { steps: [{ replicas: 3 }], rollbackWindow: 2 },
      required: { checks: [CRASHES, { ...CRASHES, name: 'more' }] },
    };
    const first = {
      defaults: { steps: TWO_STEPS, abortOnDeadline: true },
      required: { checks: [CRASHES] },
      approvers: { users: ['ann'] },
    };
    expect(await messages('note', rollout, policy(later, 'b'), policy(first, 'all'))).to.deep.equal([
      'RolloutPolicy/all gives it defaults: steps',
      'RolloutPolicy/all gives it required checks: crashes',
      'RolloutPolicy/all gives it approvers: the user ann',
      'RolloutPolicy/all gives it step 1: pods 1, traffic 20%, pause approval',
      'RolloutPolicy/all gives it step 2: pods 50%, traffic 50%, pause approval',
      'RolloutPolicy/b gives it defaults: rollbackWindow: 2',
      'RolloutPolicy/b gives it required checks: more',
    ]);
  });

  it("names the policy's field where that does not suit the Rollout", async () => {
    const spec = { defaults: { steps: [{ replicas: '80%', traffic: '50%' }] } };
    expect(await messages('error', stepless({ style: 'partition' }).rollout, policy(spec))).to.deep.equal([
      'RolloutPolicy/production spec.defaults.steps[0].replicas: may not be above 50% in a partition step with traffic or matches',
    ]);
  });

  it('selects by the Namespace in the files, and says what it assumes without one', async () => {
    const spec = { namespaceSelector: { matchLabels: { env: 'prod' } } };
    const { rollout } = sample({ edit: ({ rollout }) => (rollout.metadata.namespace = 'shop') });
    const namespace = (env) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels: { env } } });
    expect((await messages('note', rollout, policy(spec)))[0]).to.include('is taken to select its namespace');
    expect(await messages('note', rollout, policy(spec), namespace('dev'))).to.deep.equal([]);
    expect(await messages('note', rollout, policy(spec), namespace('prod'))).to.deep.equal([
      'RolloutPolicy/production selects it, and adds nothing',
    ]);
    const elsewhere = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'bank' } } };
    expect(await messages('note', rollout, policy(elsewhere), '')).to.deep.equal([]);
  });
});

describe('plan, with policies', () => {
  const subjects = (...objects) => subjectsOf(parseManifests(stringify(objects), 'app.yaml'));

  it('plays their steps and hooks, with no wait for a window', async () => {
    const hooks = [
      GATE,
      { name: 'smoke', when: 'BeforeTraffic', job: { cronJobName: 'smoke' } },
      { ...GATE, name: 'load', when: 'DuringStep' },
    ];
    const freezes = [{ from: '2020-01-01T00:00:00Z', to: '2040-01-01T00:00:00Z' }];
    const spec = {
      defaults: { steps: TWO_STEPS },
      required: { hooks, checks: [{ name: 'errors', query: 'up', max: 1 }] },
      freezes,
    };
    const { lines, sound } = await planRelease(subjects(...Object.values(stepless()), policy(spec))[0], {
      podStartSeconds: 1,
    });
    expect(sound).to.equal(true);
    for (const part of [
      'RolloutPolicy/production gives it step 2',
      'starts step 2 of 2',
      'create Job',
      'check errors',
      'no window or freeze holds it up',
    ])
      expect(lines.join('\n')).to.include(part);
    expect(lines.join('\n')).to.match(/It takes \d{3}\.\ds/);
  });

  it('refuses an invalid one', () => {
    expect(() => subjects(...Object.values(sample()), policy({ approvers: {} }))).to.throw(
      'spec.approvers: needs a group or a user',
    );
  });
});
