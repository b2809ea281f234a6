import { expect } from 'chai';
import { SOURCE_TYPES } from '../../../../src/controller/external/sources/registry.js';
import { sourceContract } from '../../../support/sources/contract.js';
import { cloudwatch } from './types/cloudwatch.js';
import { datadog } from './types/datadog.js';
import { flux } from './types/flux.js';
import { graphite } from './types/graphite.js';
import { http } from './types/http.js';
import { influxql } from './types/influxql.js';
import { newrelic } from './types/newrelic.js';
import { prometheus } from './types/prometheus.js';

const FIXTURES = { prometheus, datadog, cloudwatch, newrelic, influxql, flux, graphite, http };

for (const [title, fixture] of Object.entries(FIXTURES)) sourceContract(title, fixture);

describe("the sources' contract", () => {
  it('is run on every type', () => {
    const tested = new Set(Object.values(FIXTURES).map(({ settings }) => settings().type));
    expect([...tested]).to.have.members([...SOURCE_TYPES.keys()]);
  });
});
