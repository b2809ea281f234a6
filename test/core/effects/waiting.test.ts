import { expect } from 'chai';
import { DateTime, Duration } from 'luxon';
import { GRACE_PERIOD, wait } from '../../../src/core/effects/outcome.js';
import { explain } from '../../../src/core/effects/waiting.js';

describe('a wait in a status from before `progress` existed, after an hour with no controller', () => {
  const since = '2026-01-01T00:00:00.000Z';
  const deadline = { duration: Duration.fromObject({ minutes: 10 }), scope: 'step' };
  const stalled = (next) =>
    explain(next, { waitingFor: { ...next, since } }, deadline, DateTime.fromISO(since).plus({ hours: 1 })).stalled;

  it('is a stall if it was for someone else', () => {
    expect(stalled(wait('CanaryPods', 'Deployment/web', 'pods'))).to.equal('ProgressDeadlineExceeded');
  });

  it('is no stall if it was a grace period', () => {
    expect(stalled(wait(GRACE_PERIOD, 'Service/web', 'a period', { nature: 'planned' }))).to.equal(undefined);
  });
});
