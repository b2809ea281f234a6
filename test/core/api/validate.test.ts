import { expect } from 'chai';
import { describeErrors } from '../../../src/core/api/field-error.js';
import { specSchema } from '../../../src/core/api/spec.js';
import { ALPHA, convert } from '../../../src/core/api/v1alpha1/convert.js';
import { specErrors, specWarnings } from '../../../src/core/api/validate.js';
import { fitName } from '../../../src/core/objects/object.js';
import { specErrors as trafficRoutingErrors } from '../../../src/core/traffic-routing/as-rollout.js';
import { providerErrors } from '../../../src/core/traffic/validate.js';
import { HEADER, sample, strategyIn } from '../../support/sample.js';

function errorsOf(options, scripts = {}) {
  const { rollout } = sample(options);
  rollout.spec = specSchema.parse(rollout.spec);
  return describeErrors([...specErrors(rollout), ...providerErrors(rollout, scripts)]);
}

const step = (fields) => ({ steps: [{ replicas: 1, ...fields }] });
const routing = (fields) => ({ edit: ({ rollout }) => Object.assign(strategyIn(rollout).trafficRoutings[0], fields) });
const twoHeaders = { headers: [...HEADER.headers, { name: 'b', value: 'c' }] };
const add = { add: [{ name: 'a', value: 'b' }] };

describe('validation', () => {
  const refused = {
    'steps: needs at least one step': { steps: [] },
    'steps[0].replicas: is required': step({ replicas: undefined }),
    'steps[0].replicas: must be an integer above 0': step({ replicas: '5' }),
    'steps[1].replicas: may not be lower': { steps: [{ replicas: '50%' }, { replicas: '20%' }] },
    'steps[0].replicas: may not be above 50%': { style: 'partition', ...step({ replicas: '60%', traffic: '10%' }) },
    'steps[0].traffic: must be a whole percentage from 1%': step({ traffic: '0%' }),
    'steps[0].pause.duration: may not be negative': step({ pause: { duration: -1 } }),
    'matches: may have at most 16': step({ matches: Array(17).fill(HEADER) }),
    'matches[0]: needs a path, a header': step({ matches: [{}] }),
    'matches[0].path.value: must not contain': step({ matches: [{ path: { value: '/a/../b' } }] }),
    'headers[1].name: appears twice': step({
      matches: [
        {
          headers: [
            { name: 'A', value: '1' },
            { name: 'a', value: '2' },
          ],
        },
      ],
    }),
    'requestHeaderModifier: a value has a control character': step({
      traffic: '5%',
      requestHeaderModifier: { set: [{ name: 'a', value: 'b\nc d' }] },
    }),
    'spec.workloadRef: apps/v1 StatefulSet cannot be released': {
      style: 'blueGreen',
      edit: ({ rollout }) => (rollout.spec.workloadRef.kind = 'StatefulSet'),
    },
    'spec: is 1': step({
      matches: Array(16).fill({ headers: ['a', 'b', 'c'].map((name) => ({ name, value: 'x'.repeat(4000) })) }),
    }),
    'failureThreshold: must be': { strategy: { failureThreshold: '101%' } },
    'labels["pod-template-hash"]: is reserved': {
      strategy: { patchPodTemplateMetadata: { labels: { 'pod-template-hash': 'x' } } },
    },
    'trafficRoutings[0]: needs gateway, ingress or customNetworkRefs': routing({ gateway: undefined }),
    'gateway: needs one of httpRouteName, grpcRouteName, tcpRouteName, tlsRouteName': routing({ gateway: {} }),
    'service: "../x" is not a valid object name': routing({ service: '../x' }),
    'customNetworkRefs[0].apiVersion: must be GROUP/VERSION': routing({
      customNetworkRefs: [{ apiVersion: '../..', kind: 'A', name: 'a' }],
    }),
    'canaryMetadata.labels["a"]: "b c" is not a valid label value': routing({
      canaryMetadata: { labels: { a: 'b c' } },
    }),
    'HTTPRoute/web is named twice': {
      edit: ({ rollout }) => strategyIn(rollout).trafficRoutings.push(strategyIn(rollout).trafficRoutings[0]),
    },
    'disableGenerateCanaryService: an HTTPRoute needs a canary Service': {
      strategy: { disableGenerateCanaryService: true },
    },
    'matches[0]: an nginx Ingress takes one condition': { provider: 'nginx', ...step({ matches: [twoHeaders] }) },
    'matches[1]: an nginx Ingress takes only one match by header': {
      provider: 'nginx',
      ...step({ matches: [HEADER, HEADER] }),
    },
    'matches[0].path: an nginx Ingress matches only by headers': {
      provider: 'nginx',
      ...step({ matches: [{ ...HEADER, path: { value: '/a' } }] }),
    },
    'cannot match a header by regular expression': {
      provider: 'aliyunAlb',
      ...step({ matches: [{ headers: [{ name: 'a', value: '.', type: 'RegularExpression' }] }] }),
    },
    'queryParams: a GRPCRoute matches only by headers': {
      provider: 'grpcRoute',
      ...step({ matches: [{ queryParams: HEADER.headers }] }),
    },
    'mirror: must be a whole percentage from 1% to 100%, not "0%"': step({ mirror: '0%' }),
    'mirror: may not be set beside traffic or matches': step({ mirror: '5%', traffic: '5%' }),
    'mirror: may not be set beside requestHeaderModifier': step({ mirror: '5%', requestHeaderModifier: add }),
    'mirror: needs trafficRoutings': { ...step({ mirror: '5%' }), strategy: { trafficRoutings: [] } },
    'mirror: an nginx Ingress cannot mirror requests': { provider: 'nginx', ...step({ mirror: '5%' }) },
    'mirror: a TCPRoute cannot mirror requests': { provider: 'tcpRoute', ...step({ mirror: '5%' }) },
    'mirror: may not be set, because no route': {
      style: 'blueGreen',
      ...step({ mirror: '5%' }),
      ...routing({ gateway: undefined }),
    },
    'sticky.cookie: must be up to 64 letters': routing({ sticky: { cookie: 'a; Domain=b' } }),
    'sticky.maxAgeSeconds: must be from 1 to 604800': routing({ sticky: { maxAgeSeconds: 0 } }),
    'sticky: needs a route': { style: 'blueGreen', ...routing({ gateway: undefined, sticky: {} }) },
    'sticky: a GRPCRoute cannot keep a browser': { provider: 'grpcRoute', ...routing({ sticky: {} }) },
    'sticky: a Higress Ingress cannot keep a browser': { provider: 'higress', ...routing({ sticky: {} }) },
    "steps[1]: would send the canary's sticky browsers back": {
      steps: [
        { replicas: 1, traffic: '5%' },
        { replicas: 1, matches: [HEADER] },
      ],
      ...routing({ sticky: {} }),
    },
    'requestHeaderModifier.add: an HTTPProxy cannot add': {
      provider: 'contour',
      ...step({ traffic: '5%', requestHeaderModifier: add }),
    },
  };
  for (const [message, options] of Object.entries(refused)) {
    it(`says ${message}`, () => expect(errorsOf(options)).to.include(message));
  }

  it('accepts what only looks wrong', () => {
    expect(
      errorsOf({
        steps: [
          { replicas: 3, traffic: '90%' },
          { replicas: '10%', traffic: '5%' },
        ],
      }),
    ).to.equal('');
    expect(errorsOf({ style: 'blueGreen', ...step({ traffic: '0%' }) })).to.equal('');
    expect(
      errorsOf({ provider: 'nginx', ...step({ matches: [twoHeaders] }) }, { 'lua.traffic.routing.ingress.nginx': '' }),
    ).to.equal('');
  });

  for (const key of ['undo.sluice.dev/web', 'sluice.dev/origin', 'rollouts.kruise.io/in-progressing']) {
    it(`refuses our own key ${key} wherever an author can set one`, () => {
      for (const map of ['labels', 'annotations']) {
        const metadata = { [map]: { [key]: 'x' } };
        for (const options of [
          routing({ canaryMetadata: metadata }),
          { strategy: { patchPodTemplateMetadata: metadata } },
        ])
          expect(errorsOf(options)).to.include(`Metadata.${map}["${key}"]: is reserved`);
      }
    });
  }

  it('refuses our keys and built-in kinds through v1alpha1 and in a TrafficRouting', () => {
    const entry = {
      canaryMetadata: { annotations: { 'undo.sluice.dev/web': '{}' } },
      customNetworkRefs: [{ apiVersion: 'v1', kind: 'Service', name: 'web-canary' }],
    };
    const { rollout } = sample(routing(entry));
    const spec = { objectRef: strategyIn(rollout).trafficRoutings, strategy: { weight: 5 } };
    for (const errors of [
      specErrors(convert(convert(rollout, ALPHA), rollout.apiVersion)),
      trafficRoutingErrors({ metadata: { name: 'shared' }, spec }, {}),
    ])
      expect(describeErrors([...errors]))
        .to.include('v1 Service is a built-in kind')
        .and.include('web"]: is reserved');
  });

  it('refuses sticky in a TrafficRouting', () => {
    const objectRef = [{ service: 'web', ingress: { name: 'web' }, sticky: { cookie: 'a', maxAgeSeconds: 1 } }];
    const errors = trafficRoutingErrors(
      { metadata: { name: 'shared' }, spec: { objectRef, strategy: { weight: 5 } } },
      {},
    );
    expect(describeErrors([...errors])).to.include('objectRef[0].sticky: does not apply to a TrafficRouting');
  });

  it('lets customNetworkRefs name only custom resources', () => {
    const naming = (...versions) =>
      errorsOf(routing({ customNetworkRefs: versions.map((apiVersion) => ({ apiVersion, kind: 'A', name: 'a' })) }));
    const groups = ['', 'apps/', 'networking.k8s.io/', 'rbac.authorization.k8s.io/', 'rollouts.kruise.io/'];
    for (const group of groups) expect(naming(`${group}v1`)).to.include(`[0]: ${group}v1 A is a built-in kind`);
    expect(naming('gateway.networking.k8s.io/v1', 'gateway.networking.x-k8s.io/v1', 'a.example/v1')).to.equal('');
    expect(naming('a.example/v1', 'a.example/v2')).to.include('A/a is named twice');
  });

  it('warns of blue-green with no routing', () => {
    const warnings = (options) =>
      specWarnings(sample({ style: 'blueGreen', steps: [{ replicas: '100%' }], ...options }).rollout);
    expect(warnings()).to.deep.equal([]);
    expect(warnings({ strategy: { trafficRoutings: [] } }).join()).to.include('half of all requests');
  });

  it('makes valid, distinct names from two of 63 characters that differ at the end', () => {
    const names = ['a', 'b'].map((last) => fitName('x'.repeat(62) + last, '-canary'));
    expect(new Set(names).size).to.equal(2);
    for (const name of names) expect(name).to.match(/^[a-z][a-z0-9-]{55}-canary$/);
  });
});
