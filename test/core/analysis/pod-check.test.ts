import { expect } from 'chai';
import { DateTime } from 'luxon';
import { trim } from '../../../src/controller/cache/trim.js';
import { judgePods } from '../../../src/core/analysis/pod-check.js';

const [START, LATER] = ['11', '12'].map((hour) => `2030-01-01T${hour}:00:00Z`);
const CHECK = { kind: 'pods', name: 'crashes', maxRestarts: 1 };
const ended = (startedAt, finishedAt) => ({ terminated: { reason: 'Error', exitCode: 3, startedAt, finishedAt } });
const restarted = (name, restartCount, lastState = ended(LATER, LATER)) => ({ name, restartCount, lastState });

/** Through `trim`, as the controller's cache has it. */
function judge(status, { created = LATER, before, updateTimestamp, seconds = 0 } = {}) {
  const annotations = updateTimestamp && { 'apps.kruise.io/inplace-update-state': JSON.stringify({ updateTimestamp }) };
  const metadata = { name: 'web-a', uid: 'a', creationTimestamp: created, annotations };
  const pods = [trim({ apiVersion: 'v1', kind: 'Pod', metadata, spec: {}, status })];
  return judgePods(CHECK, before, { pods, startedAt: START, now: DateTime.fromISO(LATER).plus({ seconds }) });
}

describe('the verdict on new pods', () => {
  const WAITS = [
    ['InvalidImageName', '', 'Failed'],
    ['ErrImageNeverPull', '', 'Failed'],
    ['ImagePullBackOff', '', 'Failed'],
    ['ErrImagePull', 'manifest unknown', 'Failed'],
    ['ErrImagePull', 'i/o timeout', 'Passed'],
    ['CreateContainerConfigError', 'secret "a" not found', 'Failed'],
    ['ImagePullBackOff', 'ErrImagePull: pull QPS exceeded', 'Passed'],
    ['CreateContainerConfigError', 'failed to sync secret cache: timed out', 'Passed'],
    ['CreateContainerError', '', 'Failed'],
    ['ContainerCreating', '', 'Passed'],
    ['PodInitializing', '', 'Passed'],
  ];
  for (const [reason, message, verdict] of WAITS) {
    it(`is ${verdict} for any container in ${reason} ${message}`, () => {
      for (const list of ['containerStatuses', 'initContainerStatuses'])
        expect(judge({ [list]: [{ name: 'a', state: { waiting: { reason, message } } }] }).verdict).to.equal(verdict);
    });
  }

  it("adds up a pod's containers, and names the worst", () => {
    const status = { initContainerStatuses: [restarted('setup', 2)], containerStatuses: [restarted('web', 1)] };
    expect(judge(status).message).to.equal(
      'pod web-a restarted 3 times, with 1 tolerated: container setup ended with Error, exit code 3',
    );
  });

  const waiting = (reason, message) => ({
    containerStatuses: [{ name: 'web', state: { waiting: { reason, message } } }],
  });

  it('bears with a registry that is slow for a minute, through the back-off that follows', () => {
    const before = judge(waiting('ErrImagePull', 'i/o timeout'));
    const verdictAfter = (seconds) => judge(waiting('ImagePullBackOff', 'Back-off'), { before, seconds }).verdict;
    expect([59, 60].map(verdictAfter)).to.deep.equal(['Passed', 'Failed']);
    expect(judge({}, { before, seconds: 59 }).stuckSince).to.equal(undefined);
  });

  it('takes nothing of the old revision for the new, in an update in place, however young the pod', () => {
    const [updateTimestamp, afterwards] = ['13', '14'].map((hour) => `2030-01-01T${hour}:00:00Z`);
    let before;
    const see = (...status) =>
      (before = judge({ containerStatuses: [restarted('web', ...status)] }, { updateTimestamp, before }));
    expect(see(6, ended(LATER, LATER))).to.include({ verdict: 'Passed', value: 0 });
    expect(see(7, ended(LATER, afterwards))).to.include({ verdict: 'Passed', value: 0 });
    expect(see(9, ended(afterwards, afterwards))).to.include({ verdict: 'Failed', value: 2 });
    expect(judge(waiting('ImagePullBackOff', 'web:old not found'), { updateTimestamp }).verdict).to.equal('Passed');
  });

  it('stands once it is Failed, even if the pod has been replaced', () => {
    const before = judge({ containerStatuses: [restarted('web', 2)] });
    expect(judge({}, { before }).verdict).to.equal('Failed');
  });
});
