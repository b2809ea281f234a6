import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { simulate } from '../../../src/cli/plan/simulation.js';
import { loadPresets } from '../../../src/controller/presets-file.js';
import { resolve } from '../../../src/core/analysis/checks.js';
import { BUILT_IN_PRESETS } from '../../../src/core/analysis/presets.js';
import { fill } from '../../../src/core/analysis/template.js';
import { analysisErrors } from '../../../src/core/analysis/validate.js';
import { describeErrors } from '../../../src/core/api/field-error.js';
import { sample } from '../../support/sample.js';

const SIDE = 'a{hash="{{revision}}"}';
const withChecks = (checks, strategy) => sample({ strategy: { analysis: { checks }, ...strategy } });
const errorsOf = (...args) => describeErrors([...analysisErrors(withChecks(...args).rollout, BUILT_IN_PRESETS)]);

describe('placeholders', () => {
  const side = { namespace: 'shop', workload: 'a.b', revision: 'x"} or y{z="\\', service: '{{namespace}}' };

  it('stay text in a string and in a regular expression', () => {
    expect(
      fill('a{b="{{revision}}",c=~"{{ workload }}-.*",d!~`{{workload}}`,e="{{service}}"}[{{range}}]', side, 60),
    ).to.equal('a{b="x\\"} or y{z=\\"\\\\",c=~"a\\\\.b-.*",d!~`a\\.b`,e="{{namespace}}"}[60s]');
  });

  it('leave no comment that could swallow a range', () => {
    expect(fill('a{b="#{{namespace}}"} # it\'s ours', side, 1)).to.equal('a{b="#shop"}');
  });
});

describe('the validation of checks', () => {
  const CASES = [
    [{ name: 'a' }, '[0]: needs exactly one of query and compare'],
    [{ query: 'up', max: 1 }, '[0].name: is required'],
    [{ name: 'a', query: 'up' }, '[0]: needs min, max or both'],
    [{ name: 'a', query: 'up', min: 2, max: 1 }, '[0].min: may not be above max'],
    [{ name: 'a', query: 'a{b="{{pod}}"}', max: 1 }, '[0].query: has the unknown placeholder "pod"'],
    [{ name: 'a', query: '{{workload}}_total', max: 1 }, '[0].query: must have {{workload}} inside a quoted string'],
    [{ name: 'a', compare: { requests: SIDE } }, '[0].compare.errors: is required'],
    [{ name: 'a', compare: { requests: `sum(${SIDE})`, errors: SIDE } }, '[0].compare.requests: must be a selector'],
    [{ name: 'a', compare: { requests: 'a', errors: SIDE } }, '[0].compare.requests: needs {{revision}} or'],
    [
      { name: 'a', compare: { requests: `${SIDE} + ${SIDE}`, errors: SIDE } },
      '[0].compare.requests: must be a selector',
    ],
    [{ name: 'a', compare: { requests: SIDE, errors: `${SIDE} +` } }, '[0].compare.errors: must be a selector'],
    [{ name: 'a', compare: { requests: SIDE, errors: `${SIDE} + 1` } }, '[0].compare.errors: must be a selector'],
    [{ name: 'a', compare: { requests: SIDE, errors: `${SIDE} + b` } }, '[0].compare.errors: needs {{revision}} or'],
    [
      { name: 'a', compare: { requests: SIDE, errors: Array(4).fill(SIDE).join('+') } },
      '[0].compare.errors: may add up at most 3 selectors',
    ],
    [{ preset: 'traefik-errors', max: 1 }, '[0]: is a comparison'],
    [{ preset: 'traefik-latency' }, '[0]: needs min, max or both'],
    [{ name: 'a', query: '# the error ratio sum(a)\n', max: 1 }, '[0].query: is empty, or all a comment'],
    [{ preset: 'traefik-slow' }, '[0].seconds: is required'],
    [{ preset: 'traefik-errors', seconds: 1 }, '[0].seconds: applies only to a -slow preset'],
    [
      { name: 'a', compare: { requests: SIDE, errors: SIDE, good: SIDE } },
      '[0].compare.errors: may not be set beside good',
    ],
    [{ name: 'a', compare: { requests: SIDE, good: 'b' } }, '[0].compare.good: needs {{revision}} or'],
    [{ name: 'a', pods: {}, query: 'up', max: 1 }, '[0]: needs exactly one of'],
    [{ name: 'a', pods: {}, source: 'b' }, '[0].source: does not apply to a check of pods'],
    [{ preset: 'constructor' }, '[0].preset: is not one of'],
  ];
  for (const [check, message] of CASES)
    it(`refuses ${JSON.stringify(check)}`, () => expect(errorsOf([check])).to.include(`analysis.checks${message}`));

  it('accepts every built-in preset, once, where there is a canary Service', () => {
    const checks = [...BUILT_IN_PRESETS].map(([preset, { query }]) => ({
      preset,
      ...(query && { max: 1 }),
      ...(preset.endsWith('-slow') && { seconds: 1 }),
    }));
    expect(errorsOf(checks)).to.equal('');
    expect(errorsOf([checks[0], checks[0]])).to.include('[1].name: appears twice');
    expect(errorsOf(checks, { trafficRoutings: [] })).to.include('[0]: uses {{service}}');
  });

  it("puts a -slow preset's bound into its unit, in either spelling of a whole number", () => {
    const boundOf = (preset, seconds) => /le=.*"/.exec(resolve({ preset, seconds }, BUILT_IN_PRESETS).stable.good)[0];
    expect([
      boundOf('nginx-slow', 0.25),
      boundOf('traefik-slow', 5),
      boundOf('istio-slow', 0.0005),
      boundOf('istio-slow', 1.1),
    ]).to.deep.equal(['le="0.25"', 'le=~"5([.]0)?"', 'le="0.5"', 'le=~"1100([.]0)?"']);
  });
});

describe("an administrator's presets", () => {
  function load(text) {
    const directory = mkdtempSync(join(tmpdir(), 'sluice-presets-'));
    try {
      writeFileSync(join(directory, 'presets.yaml'), text);
      return loadPresets(join(directory, 'presets.yaml'));
    } finally {
      rmSync(directory, { recursive: true });
    }
  }

  it('join the built-in ones, and give way to a check', () => {
    const presets = load('slow: {query: latency, max: 1, minPasses: 5}');
    expect(presets.has('istio-errors')).to.equal(true);
    expect(resolve({ preset: 'slow', max: 2 }, presets)).to.include({
      name: 'slow',
      query: 'latency',
      max: 2,
      minPasses: 5,
    });
  });

  it('are refused with the field and the cause', () => {
    expect(() => load('slow: {query: a, maximum: 1}')).to.throw(/slow: .*maximum/);
    expect(() => load(`slow: {query: 'a{b="{{c}}"}'}`)).to.throw('slow.query: has the unknown placeholder');
  });
});

describe('a plan with checks and hooks', () => {
  for (const rollback of [false, true]) {
    it(`shows their waits and ends in a ${rollback ? 'rollback' : 'promotion'}, with presets it cannot know`, async () => {
      const checks = [{ preset: 'traefik-errors' }, { preset: 'ours' }, { preset: 'theirs', min: 3 }];
      const hooks = [
        { name: 'a', when: 'Cleanup', url: 'https://hook.example' },
        ...['BeforeTraffic', 'DuringStep'].map((when) => ({
          name: when.toLowerCase(),
          when,
          job: { cronJobName: 'b' },
        })),
      ];
      const { rollout, ...rest } = withChecks(checks, { hooks });
      const objects = Object.values(rest);
      for (const { metadata } of [rollout, ...objects]) metadata.namespace = 'shop';
      const { entries, stuck } = await simulate({ rollout, objects, rollback, podStartMs: 100, proxyLagMs: 100 });
      expect(stuck).to.equal(undefined);
      expect(entries.filter(({ write }) => write?.type.kind === 'Job').map(({ write }) => write.verb)).to.deep.equal([
        'create',
        'delete',
      ]);
      expect(entries.map(({ waitingFor }) => waitingFor?.reason)).to.include.members(
        rollback ? ['Hook'] : ['Analysis', 'Hook'],
      );
    });
  }
});
