import { expect } from 'chai';
import { trim } from '../../../src/controller/cache/trim.js';
import { judgePods } from '../../../src/core/analysis/pod-check.js';

const [EARLIER, START, LATER] = ['10', '11', '12'].map((hour) => `2030-01-01T${hour}:00:00Z`);
const CHECK = { kind: 'pods', name: 'crashes', maxRestarts: 1 };
const ended = (startedAt, finishedAt) => ({ terminated: { reason: 'Error', exitCode: 3, startedAt, finishedAt } });
const restarted = (name, restartCount, lastState = ended(LATER, LATER)) => ({ name, restartCount, lastState });

/** Through `trim`, as the controller's cache has it. */
function judge(status, { created = LATER, before, updatedInPlace = false } = {}) {
  const metadata = { name: 'web-a', uid: 'a', creationTimestamp: created };
  const pods = [trim({ apiVersion: 'v1', kind: 'Pod', metadata, status })];
  return judgePods(CHECK, before, { pods, startedAt: START, updatedInPlace });
}

describe('the verdict on new pods', () => {
  const WAITS = [
    ['InvalidImageName', '', 'Failed'],
    ['ErrImageNeverPull', '', 'Failed'],
    ['ImagePullBackOff', '', 'Failed'],
    ['ErrImagePull', 'manifest unknown', 'Failed'],
    ['ErrImagePull', 'i/o timeout', 'Passed'],
    ['CreateContainerConfigError', 'secret "a" not found', 'Failed'],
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

  it('takes an update in place for no restart, and counts those after it', () => {
    const options = { created: EARLIER, updatedInPlace: true };
    const updated = judge({ containerStatuses: [restarted('web', 6, ended(EARLIER, LATER))] }, options);
    expect(updated).to.include({ verdict: 'Passed', value: 0 });
    const crashed = judge({ containerStatuses: [restarted('web', 8)] }, { ...options, before: updated });
    expect(crashed).to.include({ verdict: 'Failed', value: 2 });
  });

  it('stands once it is Failed, even if the pod has been replaced', () => {
    const before = judge({ containerStatuses: [restarted('web', 2)] });
    expect(judge({}, { before }).verdict).to.equal('Failed');
  });
});
