import { releaseOf } from '../../core/api/position.js';
import { running } from '../../core/api/release.js';
import type { Reporter } from '../../core/reconcile/ports.js';
import { ENDINGS, SUPERSEDED } from '../../core/release/endings.js';
import { RESTORE, ROUTE } from '../../core/traffic/provider.js';
import { CREATE_CANARY, PIN, REMOVE_CANARY, UNPIN } from '../../core/traffic/services/service-split.js';
import type { MetricFactory } from './metric-factory.js';

const RELEASE_BUCKETS = [10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600];
const GRACE_BUCKETS = [1, 2.5, 5, 10, 30, 60, 120, 300, 600];

function secondsSince(timestamp: string | undefined): number {
  return timestamp ? Math.max(Date.now() - Date.parse(timestamp), 0) / 1000 : 0;
}

/** Totals over all Rollouts, counted from the leader's reports. Each comes with its Rollout as it was before the decision. */
export function addReleaseMetrics(factory: MetricFactory): Reporter {
  const steps = factory.counter('steps_total', 'Gated steps, by the stage they reached.', 'step', 'action', 'stage');
  const graceHelp = "From a gated step's last change to the end of its grace period.";
  const graceWaits = factory.histogram('grace_wait_seconds', graceHelp, GRACE_BUCKETS, 'step', 'action');
  const releases = factory.counter('releases_total', 'Releases that ended, by outcome.', 'outcome');
  const durationHelp = 'From the start of a release to its end.';
  const durations = factory.histogram('release_duration_seconds', durationHelp, RELEASE_BUCKETS, 'outcome');
  const events = factory.counter(
    'events_total',
    'Other things that happened to a release, by reason.',
    'type',
    'reason',
  );
  const repairs = factory.counter('drift_repairs_total', 'Changes by other writers that were repaired.');
  const bypasses = factory.counter('bypasses_total', 'Revisions that went out under a bypass.');
  const abandonedHelp = 'Cleanup hooks that were given up at their deadline.';
  const abandoned = factory.counter('cleanups_abandoned_total', abandonedHelp, 'namespace', 'rollout', 'hook');

  // `increase` misses the first count of a series that did not exist before, and releases are rare.
  for (const outcome of [...Object.values(ENDINGS).map((ending) => ending.outcome), SUPERSEDED]) {
    releases.inc({ outcome }, 0);
    durations.zero({ outcome });
  }
  for (const { name: step, action } of [PIN, CREATE_CANARY, ROUTE, UNPIN, RESTORE, REMOVE_CANARY])
    graceWaits.zero({ step, action });

  return (rollout, report) => {
    if (report.kind === 'step') {
      const { name: step, resource, action } = report.step;
      steps.inc({ step, action, stage: report.stage });
      if (report.stage !== 'ended') return;
      const entry = rollout.status?.graceExpectations?.find(
        (each) => each.resource === resource && each.action === action,
      );
      graceWaits.observe({ step, action }, secondsSince(entry?.lastModified));
    } else if (report.kind === 'release') {
      releases.inc({ outcome: report.outcome });
      durations.observe({ outcome: report.outcome }, secondsSince(running(releaseOf(rollout))?.startedAt));
    } else if (report.kind !== 'job') {
      events.inc({ type: report.kind === 'warning' ? 'Warning' : 'Normal', reason: report.reason });
      if (report.reason === 'DriftRepaired') repairs.inc();
      if (report.reason === 'Bypassed') bypasses.inc();
      const { namespace, name } = rollout.metadata;
      if (report.reason === 'CleanupAbandoned') abandoned.inc({ namespace, rollout: name, hook: report.hook });
    }
  };
}
