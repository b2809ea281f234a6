import { expect } from 'chai';
import fc from 'fast-check';
import { ROLLOUTS } from '../../../../src/core/api/rollout.js';
import { ALPHA, convert } from '../../../../src/core/api/v1alpha1/convert.js';
import { copy } from '../../../../src/core/objects/json.js';
import { HEADER, sample } from '../../../support/sample.js';

const BETA = ROLLOUTS.apiVersion;
const [STYLE, SHARED, RESIDUE] = [
  'rollouts.kruise.io/rolling-style',
  'rollouts.kruise.io/trafficrouting',
  'sluice.dev/conversion',
];
const { workloadRef } = sample().rollout.spec;
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const oneOf = (...values) => fc.constantFrom(...values);

const stepFields = {
  replicas: oneOf(1, '20%', '100%'),
  mirror: oneOf('20%'),
  pause: oneOf({}, { duration: 5 }),
  matches: oneOf([], [HEADER], [{ path: { type: 'Exact', value: '/a' }, queryParams: HEADER.headers }]),
  requestHeaderModifier: oneOf({ remove: ['a'] }),
  analysis: oneOf({ checks: [{ name: 'a', query: 'up', min: 1 }] }),
};
const strategy = (step, more) =>
  some({
    steps: fc.array(some({ ...stepFields, ...step }), { maxLength: 4 }),
    trafficRoutings: oneOf([
      { service: 'web', gracePeriodSeconds: 0, gateway: { grpcRouteName: 'a' }, canaryMetadata: {} },
    ]),
    rollbackWindow: fc.nat(10),
    disableGenerateCanaryService: fc.boolean(),
    hooks: oneOf([{ name: 'a', when: 'Cleanup', url: 'http://a' }]),
    ...more,
  });
const rollout = (apiVersion, spec) =>
  fc
    .tuple(
      spec,
      some({
        [STYLE]: oneOf('partition', 'Partition', 'canary', ''),
        [SHARED]: oneOf('a', 'b', ''),
        other: fc.string(),
      }),
      fc.jsonValue(),
    )
    .map(([each, annotations, position]) =>
      JSON.parse(
        JSON.stringify({
          apiVersion,
          kind: 'Rollout',
          metadata: { name: 'web', ...(Object.keys(annotations).length > 0 && { annotations }) },
          spec: each,
          status: { position },
        }),
      ),
    );

const traffic = { traffic: oneOf('20%', '0%', '020%', 'abc') };
const betas = rollout(
  BETA,
  some({
    paused: fc.boolean(),
    canary: strategy(traffic, { enableExtraWorkloadForCanary: fc.boolean(), trafficRoutingRef: oneOf('a', '') }),
    blueGreen: strategy(traffic, { trafficRoutingRef: oneOf('a') }),
  }).map((each) => ({ workloadRef, disabled: false, strategy: each })),
);
const alphas = rollout(
  ALPHA,
  fc
    .tuple(
      some({ canary: strategy({ weight: oneOf(20, 0, 100, -1, 1000) }) }),
      some({ rolloutID: fc.string(), objectRef: oneOf({ workloadRef }, {}) }),
    )
    .map(([each, rest]) => ({ ...rest, disabled: false, strategy: each })),
);

const alpha = (annotations, steps) => ({
  apiVersion: ALPHA,
  kind: 'Rollout',
  metadata: { name: 'web', annotations },
  spec: { objectRef: { workloadRef }, strategy: { canary: { steps } } },
});

describe('conversion between v1alpha1 and v1beta1', () => {
  for (const [objects, own, other] of [
    [betas, BETA, ALPHA],
    [alphas, ALPHA, BETA],
  ]) {
    it(`loses nothing of ${own}`, () => {
      fc.assert(
        fc.property(objects, (object) => void expect(convert(convert(object, other), own)).to.deep.equal(object)),
        { seed: 1, numRuns: 1000 },
      );
    });
  }

  it('gives a weight both its meanings, and reads the two annotations', () => {
    const steps = [{ weight: 20 }, { weight: 30, replicas: 2 }];
    expect(convert(alpha({ [SHARED]: 'shared' }, steps), BETA).spec).to.deep.equal({
      workloadRef,
      strategy: {
        canary: {
          enableExtraWorkloadForCanary: true,
          trafficRoutingRef: 'shared',
          steps: [
            { traffic: '20%', replicas: '20%' },
            { traffic: '30%', replicas: 2 },
          ],
        },
      },
    });
    expect(
      convert(alpha({ [STYLE]: 'PARTITION' }, steps), BETA).spec.strategy.canary.enableExtraWorkloadForCanary,
    ).to.equal(false);
  });

  it('keeps an edit made in the other version', () => {
    const beta = convert(alpha(undefined, [{ weight: 20 }]), BETA);
    beta.spec.strategy.canary.steps[0].replicas = 3;
    expect(convert(beta, ALPHA).spec.strategy.canary.steps).to.deep.equal([{ weight: 20, replicas: 3 }]);
  });

  it('ignores a residue that is broken or would change the meaning', () => {
    const plain = convert(alpha(undefined, [{ weight: 20, replicas: 1 }]), BETA);
    const patches = [
      [{ op: 'replace', path: '/spec/workloadRef/name', value: 'x' }],
      [{ op: 'add', path: '/__proto__/a', value: 1 }],
      [{ op: 'remove', path: '/spec' }],
      7,
    ];
    for (const text of ['{', ...patches.map((each) => JSON.stringify(each))]) {
      expect(convert(alpha({ [RESIDUE]: text }, [{ weight: 20, replicas: 1 }]), BETA), text).to.deep.equal(copy(plain));
    }
  });
});
