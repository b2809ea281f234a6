import { expect } from 'chai';
import { expectError, STEADY } from '../../../../support/sources/contract.js';
import { START } from '../../../../support/sources/data.js';
import { flux as mock, fluxTables } from '../../../../support/sources/mocks.js';

const FROM = 'from(bucket: "apps") |> range(start: v.timeRangeStart, stop: v.timeRangeStop)';
const FILTERED = `${FROM}\n  |> filter(fn: (r) => r._measurement == "errors" and r.revision == "{{revision}}")`;
const query = `${FILTERED}\n  |> aggregateWindow(every: 1m, fn: max)`;
const table = (value, type) => fluxTables([{ pod: 'a', buckets: [{ start: START, value }] }], type);

export const flux = {
  settings: (url, token) => ({ type: 'influxdb', url, organization: 'acme', token }),
  credentialField: 'token',
  mock,
  query,
  mistakes: [[`${FROM} |>`, 'InfluxDB answered 400: the query has a syntax error']],
  refused: [
    [`${query} |> to(bucket: "copy")`, '"to"'],
    [`write = to\n${query} |> write(bucket: "copy")`, '"to"'],
    [`note = "\${to(bucket: "copy")}"\n${query}`, '"to"'],
    [`${query} |> wideTo(bucket: "copy")`, '"wideTo"'],
    [`import "http"\n${query}`, 'may import only'],
    [`import math "sql"\n${query}`, 'may import only'],
    [`import "influxdata/influxdb/secrets"\n${query}`, 'may import only'],
    [`option now = () => 2020-01-01\n${query}`, 'may not set an option'],
    [query.replace('"apps"', '"apps", host: "example"'), 'only as from(bucket: "NAME")'],
    [`buckets(host: "example")\n${query}`, '"buckets"'],
    [query.replace('v.timeRangeStart', '-1h'), 'only as range('],
    ['from(bucket: "apps") |> last()', 'for the window'],
    [query.replace('1m', 'v.windowPeriod'), 'one duration as every'],
    [query.replace('fn: max', 'fn: max, timeSrc: "_start"'), 'no offset, period or timeSrc'],
    [`${FILTERED} |> window(every: 1m)`, 'use aggregateWindow'],
  ],
  faults: (echo) => [
    [
      [200, `${table(0)}#datatype,string,string\r\n,error,reference\r\n,"${echo.replaceAll('"', '""')}",\r\n`],
      'an error',
    ],
    [[200, table(0).trimEnd().slice(0, -12)], 'not with numbers'],
    // InfluxDB 1.8 answers 500 to any mistake.
    [[500, '{"error":"loc 0:0-0:0: pipe destination is missing"}'], 'the query has a syntax error'],
    [[500, '{"error":"failed to initialize execute state: no database"}'], 'it has no such database'],
    [[500, '{"error":"type error 1:45-1:55: function does not take a parameter"}'], 'of the wrong type'],
    [[200, table(0, 'string')], 'not with numbers'],
    [[200, table('+Inf')], 'the query gives infinity'],
    [[200, table(0).replace('_value', 'rate')], 'no column _value'],
    [[200, table(0) + table(0).replace('_result', 'second')], '2 series, not one'],
  ],

  more(h) {
    it('reads one aggregate, which has no time', async () => {
      h.server.answer = () => [200, '#datatype,string,long,double\r\n,result,table,_value\r\n,_result,0,0.25\r\n\r\n'];
      const text = `import "math"\n// what to read\n${FILTERED} |> mean()`;
      expect(h.language().templateError(text)).to.equal(undefined);
      expect(await h.read(text, { revision: 'to-do' })).to.deep.equal(STEADY);
    });

    it('does not judge a bucket that the window cuts short', async () => {
      h.server.answer = () => [200, table(0)];
      expectError(await h.read(query.replace('1m', '10m')), 'no whole bucket');
    });
  },
};
