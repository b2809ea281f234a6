import { expect } from 'chai';
import { parse } from 'yaml';
import { blocksIn } from '../../../support/docs.js';
import { Harness } from '../../../support/sources/harness.js';

describe("the manual's sources", () => {
  const h = Harness.forEachTest();

  // They name real hosts, so nothing is sent to them.
  for (const heading of [
    'Prometheus',
    'Datadog',
    'CloudWatch',
    'New Relic',
    'InfluxDB',
    'Flux',
    'Graphite',
    'JSON over HTTP',
  ]) {
    it(`load, and admit their queries, for ${heading}`, () => {
      const [file] = blocksIn('reference/sources', heading, 'yaml');
      expect(h.load(file)).to.deep.equal([]);
      const language = h.language(Object.keys(parse(file))[0]);
      for (const query of blocksIn('reference/sources', heading, 'text'))
        expect(language.templateError(query), query).to.equal(undefined);
    });
  }
});
