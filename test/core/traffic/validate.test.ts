import { expect } from 'chai';
import { specSchema } from '../../../src/core/api/spec.js';
import { providerErrors, providerWarnings } from '../../../src/core/traffic/validate.js';
import { PROVIDERS } from '../../support/providers.js';
import { besideNginx } from '../../support/routes.js';
import { HEADER, sample, strategyIn } from '../../support/sample.js';

const header = (value, type, name = 'x-user') => ({ headers: [{ name, value, type }] });
const pattern = (value) => header(value, 'RegularExpression');
const cookie = (name) => header(name, 'Exact', 'canary-by-cookie');
const QUERY = { queryParams: [{ name: 'beta', value: '1' }] };

function findings(provider, step, edit) {
  const { rollout } = sample({ provider, steps: [{ replicas: 1, ...step }], edit });
  rollout.spec = specSchema.parse(rollout.spec);
  const errors = providerErrors(rollout, {}).map(
    ({ field, cause }) => `${field.replace(/.*steps\[0]\./, '')}: ${cause}`,
  );
  return { errors, warnings: providerWarnings(rollout, {}) };
}

describe("a step, held to its providers' capabilities", () => {
  it('warns of a route that is left out of a mirror', () => {
    const beside = (manifests) => besideNginx(manifests, PROVIDERS.nginx('web.example'));
    expect(findings('traefik', { mirror: '5%' }, beside).warnings.join()).to.include('an nginx Ingress cannot mirror');
  });

  it('warns of sticky with no split, and of a step in which no cookie counts', () => {
    const sticky =
      (...later) =>
      ({ rollout }) => {
        strategyIn(rollout).trafficRoutings[0].sticky = {};
        strategyIn(rollout).steps.push(...later);
      };
    expect(findings('httpRoute', { traffic: '100%' }, sticky()).warnings.join()).to.include('sticky does nothing');
    expect(findings('httpRoute', { traffic: '5%' }, sticky({ replicas: 2 })).warnings.join()).to.include(
      'steps[1] has no traffic',
    );
    expect(findings('httpRoute', { matches: [HEADER] }, sticky({ replicas: 2, traffic: '5%' }))).to.deep.equal({
      errors: [],
      warnings: [],
    });
  });

  const REFUSED = [
    ['nginx', [header('a@b.com')], /^matches\[0]: an nginx Ingress ignores a header value with "@".*\\x40/],
    ['nginx', [header('a+b')], /header value with "\+"/],
    ['nginx', [header('1', 'Exact', 'x+user')], /header name with "\+"/],
    ['nginx', [HEADER, cookie('a=b')], /^matches\[1]: .* cookie name with "="/],
    ['nginx', [pattern('\\d{2,3}')], /pattern with ","/],
    ['nginx', [pattern('a b')], /pattern with " "/],
    ['nginx', [QUERY], /^matches\[0].queryParams: .* matches only by headers/],
    ['higress', [HEADER, cookie('beta')], /^matches\[1]: .* by a header and by a cookie/],
    ['aliyunAlb', [cookie('beta'), HEADER], /^matches\[1]: .* by a header and by a cookie/],
    ['aliyunAlb', [pattern('a')], /cannot match a header by regular expression/],
    [
      'istioHost',
      [header('GET', 'Exact', 'Method')],
      /^matches\[0].headers\[0].name: .* ignores a header of this name/,
    ],
    ['openshift', [HEADER], /an OpenShift Route splits only by weight/],
  ];
  for (const [provider, matches, error] of REFUSED) {
    it(`is refused by ${provider} with ${JSON.stringify(matches)}`, () => {
      expect(findings(provider, { matches }).errors.join('\n')).to.match(error);
    });
  }

  const ACCEPTED = [
    ['nginx', [header('Beta user/1.2_a~b:c-d'), cookie('beta')]],
    ['nginx', [pattern('^(a\\x40b|c=d&e)[0-9]{2}.*+?$')]],
    ['higress', [header('a@b.com')]],
    ['mse', [HEADER, cookie('beta'), QUERY]],
  ];
  for (const [provider, matches] of ACCEPTED) {
    it(`is accepted by ${provider} with ${JSON.stringify(matches)}`, () => {
      expect(findings(provider, { matches })).to.deep.equal({ errors: [], warnings: [] });
    });
  }

  const withNginx = (manifests) => besideNginx(manifests, PROVIDERS.nginx('a'));
  const requestHeaderModifier = { set: [{ name: 'x-side', value: 'new' }] };

  it('is accepted with a warning if one of them can express its match', () => {
    const { errors, warnings } = findings('istioHost', { matches: [QUERY], requestHeaderModifier }, withNginx);
    expect(errors).to.deep.equal([]);
    expect(warnings).to.deep.equal([
      'spec.strategy.canary.steps[0].matches[0].queryParams: an nginx Ingress sends the canary nothing for this match, because it matches only by headers',
    ]);
  });

  it('is refused if none of them can', () => {
    expect(findings('contour', { matches: [HEADER, { path: { value: '/new' } }] }, withNginx).errors).to.have.length(2);
  });

  it('is refused if one would send the canary requests without its header changes', () => {
    const { errors } = findings('istioHost', { matches: [QUERY, HEADER], requestHeaderModifier }, withNginx);
    expect(errors).to.deep.equal([
      'requestHeaderModifier.set: an nginx Ingress cannot set a header for the canary alone',
    ]);
  });

  it('is warned of if an AWS ALB has a grace period under 30 s', () => {
    const withPeriod = (seconds) =>
      findings(
        'awsAlb',
        { traffic: '10%' },
        ({ rollout }) => (strategyIn(rollout).trafficRoutings[0].gracePeriodSeconds = seconds),
      );
    expect(withPeriod(29).warnings.join()).to.match(/trafficRoutings\[0].gracePeriodSeconds is 29.* at least 30/);
    expect(withPeriod(30).warnings).to.deep.equal([]);
  });
});
