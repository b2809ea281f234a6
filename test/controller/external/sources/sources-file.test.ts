import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { PROMQL } from '../../../../src/core/analysis/source.js';
import { fuzz, pathsIn, withValueAt } from '../../../support/fuzz.js';
import { expectError, STEADY } from '../../../support/sources/contract.js';
import { Harness, json } from '../../../support/sources/harness.js';

const KEY = { file: 'key' };
// No test here sends a query to it.
const url = 'https://metrics.example';
const GOOD = { type: 'graphite', url };
const OAUTH2 = { tokenUrl: url, clientId: 'sluice', clientSecret: KEY };

describe('the sources file', () => {
  const h = Harness.forEachTest();
  const find = (name, namespace = 'shop') => h.sources.find(name, namespace);

  for (const [entry, error] of [
    ['s3cret', 'it must be a map with a type'],
    [{ type: 's3cret' }, 'type: must be one of prometheus, datadog, cloudwatch, newrelic, influxdb, graphite, http'],
    [{ type: 'graphite' }, 'url: is required'],
    [{ ...GOOD, url: 'https://user:s3cret@host', ca: KEY }, 'url: must be an http or https URL with no user'],
    [{ ...GOOD, url: 'graphite:8080' }, 'url: must be an http or https URL'],
    [{ ...GOOD, bearerToken: 's3cret' }, 'bearerToken: must be { file: PATH }'],
    [{ ...GOOD, bearertoken: KEY }, 'bearertoken: is not a field'],
    [{ ...GOOD, 'token:s3cret': null }, 'token…: is not a field'],
    [{ ...GOOD, bearerToken: KEY, oauth2: OAUTH2 }, 'may have only one of bearerToken and oauth2'],
    [{ ...GOOD, google: {}, headers: { Authorization: KEY } }, 'only one of google and headers.Authorization'],
    [{ ...GOOD, oauth2: { ...OAUTH2, clientAssertion: KEY } }, 'oauth2: needs exactly one of clientSecret and'],
    [{ ...GOOD, headers: { Host: 'a' } }, 'headers.Host: is not a name that can be set'],
    [{ ...GOOD, delaySeconds: '2m' }, 'delaySeconds: '],
    [{ ...GOOD, maxConcurrentQueries: 0 }, 'maxConcurrentQueries: '],
    [{ ...GOOD, namespaces: 'shop' }, 'namespaces: '],
    [{ ...GOOD, namespaces: null }, 'namespaces: '],
    [{ ...GOOD, namespaces: ['shop-*'] }, 'namespaces.0: must be the name of a namespace'],
    [{ type: 'datadog', apiKey: KEY }, 'applicationKey: is required'],
    [{ type: 'cloudwatch', region: 'example/a' }, 'region: must be a region'],
    [{ type: 'cloudwatch', region: 'eu-west-1', bucketSeconds: 90 }, 'bucketSeconds: must be'],
    [{ type: 'newrelic', apiKey: KEY, accountId: 's3cret' }, 'accountId: must be the number of an account'],
    [{ type: 'influxdb', url }, 'needs either database, for InfluxQL, or organization, for Flux'],
  ]) {
    it(`names the fault of ${JSON.stringify(entry)}, and keeps the other sources`, () => {
      const [logged, ...more] = h.load({ bad: entry, good: GOOD });
      expect(more).to.deep.equal([]);
      expect(logged)
        .to.match(/^source bad: /)
        .and.to.include(error)
        .and.not.to.include('s3cret');
      expect(find('bad')).to.equal(logged.replace('source bad:', "the controller's source bad is broken:"));
      expect(find('good')).to.be.an('object');
    });
  }

  it('keeps the other sources whatever one field holds', async () => {
    const entries = [
      { type: 'prometheus', url, oauth2: OAUTH2, clientCertificate: { cert: KEY, key: KEY }, headers: { a: 'b' } },
      { type: 'cloudwatch', region: 'eu-west-1', accessKey: { id: 'a', secret: KEY }, namespaces: ['shop'] },
      { type: 'influxdb', url, database: 'a', ca: KEY, basicAuth: { username: 'a', password: KEY } },
      { type: 'http', url, errorsAt: ['/a'], parameters: { a: KEY }, sigv4: { region: 'a' } },
    ];
    const places = entries.flatMap((entry) => pathsIn(entry).map((path) => [entry, path]));
    await fuzz(300, [fc.constantFrom(...places), fc.jsonValue({ maxDepth: 1 })], ([entry, path], value) => {
      h.load(JSON.stringify({ bad: withValueAt(entry, path, value), good: GOOD }));
      expect(find('good')).to.be.an('object');
    });
  });

  const text = stringify({ good: GOOD });
  for (const [title, contents, error] of [
    ['bad YAML', 'a: [s3cret\nb: "', 'line 2 is not valid YAML'],
    ['a name given twice', text + text, 'line 4 is not valid YAML (DUPLICATE_KEY)'],
    ['tabs', text.replaceAll('  ', '\t'), 'TAB_AS_INDENT'],
    ['two documents', `${text}---\n${text}`, 'MULTIPLE_DOCS'],
    ['an alias to nothing', 'a: *s3cret', 'an alias that leads nowhere'],
    ['a list', stringify([GOOD]), 'it must be a map of sources by name'],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le'), 'it is not UTF-8'],
    ['too much', `#${' '.repeat(2 ** 20)}`, 'it is longer than 1048576 bytes'],
  ]) {
    it(`reports ${title}, and keeps the source of the flags`, () => {
      const [logged] = h.load(contents, { prometheusUrl: new URL(url) });
      expect(logged).to.include('sources.yaml: ').and.to.include(error).and.not.to.include('s3cret');
      expect(find('good')).to.include("the controller's --sources-file is broken: ").and.to.include(error);
      expect(find(undefined).language).to.equal(PROMQL);
    });
  }

  it('reports a file that is missing, or that holds the values of the chart', () => {
    expect(h.load('', { sourcesFile: join(h.directory, 'none') })[0]).to.include('none: it cannot be read (ENOENT)');
    expect(h.load({ sources: { good: GOOD } })[0]).to.include('with no "sources" above it');
    expect(h.load({ Good: GOOD })[0]).to.include('source Good: its name must be');
  });

  it('reads the same however it was saved', () => {
    const merged = `base: &base { type: graphite, url: "${url}" }\ngood:\n  <<: *base\n  delaySeconds: 60`;
    for (const contents of [`\uFEFF${text}`, text.replaceAll('\n', ' \r\n'), `---\n# é\n${text}...\n`, merged]) {
      expect(h.load(contents), contents).to.deep.equal([]);
      expect(find('good')).to.include({ delaySeconds: 60, bucketSeconds: 60 });
    }
    for (const contents of ['', '# none yet\n', '{}']) expect(h.load(contents)).to.deep.equal([]);
  });

  it('takes the default source from the flags, or else from the entry of that name', () => {
    const entries = { default: { type: 'prometheus', url, delaySeconds: 5 } };
    h.load({});
    expect(find(undefined)).to.equal('the controller has no --prometheus-url');
    h.load(entries);
    expect(find(undefined)).to.include({ language: PROMQL, delaySeconds: 5 });
    const errors = h.load(entries, { prometheusUrl: new URL(url), prometheusMinDelaySeconds: 7 });
    expect(errors).to.deep.equal(['source default: is ignored, because --prometheus-url is given']);
    expect(find(undefined)).to.include({ delaySeconds: 7 }).and.to.equal(find('default'));
    expect(h.load({ default: GOOD })[0]).to.include('must be prometheus, for the default source');
  });

  it('lets only the listed namespaces use a source, or learn of it', async () => {
    const metrics = { type: 'http', url: h.server.url, instant: true, namespaces: ['shop'] };
    h.load({ metrics, broken: { namespaces: ['shop'] }, nobody: { ...GOOD, namespaces: [] }, open: GOOD });
    for (const name of ['metrics', 'broken', 'nobody', 'absent', 'constructor']) {
      const clause = `the controller has no source "${name}" for the namespace billing; it may use open`;
      expect(await h.read('#', { source: name, namespace: 'billing' })).to.deep.equal({
        kind: 'sourceError',
        detail: clause,
      });
    }
    expect(h.server.requests).to.deep.equal([]);
    h.server.answer = () => json(0.25);
    expect(await h.read('#')).to.deep.equal(STEADY);
  });

  it('gives each source a queue and a rate limit of its own', async () => {
    const at = (path) => ({ type: 'http', url: h.server.url + path, instant: true, maxConcurrentQueries: 1 });
    h.load({ slow: at('/slow'), busy: at('/busy'), metrics: at('/') });
    h.server.answer = ({ path }) => ({ '/busy': [429], '/': json(0.25) })[path];
    void h.read('#', { source: 'slow' });
    expectError(await h.read('#', { source: 'busy' }), 'limiting the rate');
    expect(await h.read('#')).to.deep.equal(STEADY);
  });
});
