import { expect } from 'chai';
import { describeErrors } from '../../../src/core/api/field-error.js';
import { hookErrors } from '../../../src/core/api/validate-hooks.js';
import { sample } from '../../support/sample.js';

const REQUEST = { name: 'a', when: 'AfterStep', url: 'http://hook.shop.svc' };
const JOB = { name: 'a', when: 'BeforeTraffic', job: { cronJobName: 'smoke' } };
const errorsOf = (hooks, strategy) =>
  describeErrors([...hookErrors(sample({ strategy: { hooks, ...strategy } }).rollout)]);

describe('the validation of hooks', () => {
  const many = Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`k${index}`, '']));
  const CASES = [
    [{ ...REQUEST, url: undefined }, 'url: is required'],
    [{ ...REQUEST, deadlineSeconds: 1 }, 'deadlineSeconds: applies only to Cleanup'],
    [{ ...REQUEST, when: 'Cleanup', failureLimit: 0 }, 'failureLimit: does not apply to Cleanup'],
    [{ ...REQUEST, timeoutSeconds: 301 }, 'timeoutSeconds: may be at most 300'],
    [{ ...REQUEST, metadata: many }, 'metadata: may have at most 20 keys'],
    [{ ...REQUEST, metadata: { 'a=b': '' } }, 'metadata["a=b"]: must be up to 63 letters'],
    [{ ...JOB, url: REQUEST.url }, 'url: may not be set beside job'],
    [{ ...JOB, secretName: 's' }, 'secretName: may not be set beside job'],
    [{ ...JOB, format: 'Flagger' }, 'format: may not be set beside job'],
    [{ ...JOB, metadata: { 'a-b': '', 'A.b': '' } }, 'metadata["A.b"]: would be the variable SLUICE_METADATA_A_B'],
    [{ ...JOB, metadata: { a: '\0' } }, 'metadata["a"]: has a NUL'],
  ];
  for (const [hook, message] of CASES)
    it(`says ${message}`, () => expect(errorsOf([hook])).to.include(`hooks[0].${message}`));

  it('accepts a long Job, and keys that only a Job could not tell apart', () => {
    const request = { ...REQUEST, name: 'b', metadata: { 'a-b': '', 'A.b': '' } };
    expect(errorsOf([{ ...JOB, timeoutSeconds: 3600 }, request])).to.equal('');
  });

  it('refuses a name twice', () => expect(errorsOf([REQUEST, JOB])).to.include('hooks[1].name: appears twice'));

  it('refuses BeforeTraffic with no canary Service', () => {
    for (const strategy of [
      { trafficRoutings: [] },
      { disableGenerateCanaryService: true },
      { steps: [{ replicas: 1 }] },
    ])
      expect(errorsOf([JOB], strategy)).to.include('hooks[0].when: BeforeTraffic needs a canary Service');
  });
});
