import { expect } from 'chai';
import { decodeRelease, encodeRelease, setupOf } from '../../../src/core/api/position.js';
import { copy, digest } from '../../../src/core/objects/json.js';
import { sample } from '../../support/sample.js';

const { rollout } = sample();
const TIME = '2026-01-01T00:00:00.000Z';
const identity = { id: 'a', revision: 'new', startedAt: TIME, stepsHash: 'h', stableRevision: 'pods', replaces: 'old' };
const first = { step: 1, state: 'Initializing', stateSince: TIME };
const desired = { isolated: true, replicas: 1, peak: '50%', traffic: { replicas: 1, weight: 20 } };
const reached = { step: 2, state: 'StepPaused', stateSince: '2026-01-01T00:01:00.000Z', podHash: 'p', ...desired };
const superseded = { id: 'b', revision: 'between', outcome: 'Superseded' };

/** Between them, these have every field of a position without `setup` and `workloadResumed`. */
const STORED = [
  ['Clearing', { ...first, exit: 'Restart', superseded, stableMayBeShort: true, spared: 2, sharedRoute: 'gray' }],
  ['Stepping', { ...reached, abortCause: 'a check' }],
  ['Exiting', { ...reached, exit: 'Abort', abortCause: 'a check', superseded }],
  ['Exiting', { ...reached, exit: 'Rollback', revertedTo: 'old', ended: true, stableMayBeShort: true }],
  ['Aborted', { ...reached, exit: 'Abort', ended: true, abortCause: 'a check', stableMayBeShort: true }],
];

describe('the stored position', () => {
  for (const [stage, fields] of STORED) {
    it(`opens whole as ${stage}${fields.exit ? `, from exit ${fields.exit}` : ''}, and is stored again with only additions`, () => {
      const position = { ...identity, ...fields };
      const release = decodeRelease({ position }, rollout);
      expect(release.stage).to.equal(stage);
      const setup = setupOf(rollout);
      const added = { setup, setupDigest: digest(setup, 10), workloadResumed: stage === 'Exiting' ? false : undefined };
      expect(copy(encodeRelease(release))).to.deep.equal(copy({ ...position, ...added }));
    });
  }

  it("takes the workload's grace entry for a resume only where the field is missing", () => {
    const graceExpectations = [{ resource: 'Deployment/web', action: 'resume', lastModified: TIME }];
    const resumed = (more) =>
      decodeRelease({ position: { ...identity, ...reached, exit: 'Success', ...more }, graceExpectations }, rollout)
        .workloadResumed;
    expect([resumed({}), resumed({ workloadResumed: false })]).to.deep.equal([true, false]);
  });
});
