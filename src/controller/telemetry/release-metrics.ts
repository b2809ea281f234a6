import type { Counter, Histogram } from 'prom-client';
import { releaseOf } from '../../core/api/position.js';
import { running } from '../../core/api/release.js';
import type { Rollout } from '../../core/api/rollout.js';
import type { StepName } from '../../core/effects/outcome.js';
import type { Report } from '../../core/effects/report.js';
import { ENDINGS, SUPERSEDED } from '../../core/release/endings.js';
import { RESTORE, ROUTE } from '../../core/traffic/provider.js';
import { EXPOSE, PIN, UNPIN, WITHDRAW } from '../../core/traffic/services/service-split.js';
import type { MetricFactory } from './metric-factory.js';

const RELEASE_BUCKETS = [10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600];
const GRACE_BUCKETS = [1, 2.5, 5, 10, 30, 60, 120, 300, 600];

function secondsSince(timestamp: string): number {
  return Math.max(Date.now() - Date.parse(timestamp), 0) / 1000;
}

/** Totals over all Rollouts, counted from the leader's reports. */
export class ReleaseMetrics {
  readonly #steps: Counter;
  readonly #graceWaits: Histogram;
  readonly #releases: Counter;
  readonly #releaseDurations: Histogram;
  readonly #events: Counter;
  readonly #repairs: Counter;
  readonly #abandonedCleanups: Counter;

  constructor(factory: MetricFactory) {
    this.#steps = factory.counter('steps_total', 'Gated steps, by the stage they reached.', [
      'step',
      'action',
      'stage',
    ]);
    this.#graceWaits = factory.histogram(
      'grace_wait_seconds',
      "From a gated step's last change to the end of its grace period.",
      GRACE_BUCKETS,
      ['step', 'action'],
    );
    this.#releases = factory.counter('releases_total', 'Releases that ended, by outcome.', ['outcome']);
    this.#releaseDurations = factory.histogram(
      'release_duration_seconds',
      'From the start of a release to its end.',
      RELEASE_BUCKETS,
      ['outcome'],
    );
    this.#events = factory.counter('events_total', 'Other things that happened to a release, by reason.', [
      'type',
      'reason',
    ]);
    this.#repairs = factory.counter('drift_repairs_total', 'Changes by other writers that were repaired.');
    this.#abandonedCleanups = factory.counter(
      'cleanups_abandoned_total',
      'Cleanup hooks that were given up at their deadline.',
      ['namespace', 'rollout', 'hook'],
    );
    // `increase` misses the first count of a series that did not exist before, and releases are rare.
    for (const outcome of [...Object.values(ENDINGS).map((ending) => ending.outcome), SUPERSEDED]) {
      this.#releases.inc({ outcome }, 0);
      this.#releaseDurations.zero({ outcome });
    }
    for (const { name: step, action } of [PIN, EXPOSE, ROUTE, UNPIN, RESTORE, WITHDRAW])
      this.#graceWaits.zero({ step, action });
  }

  /** `rollout` is as it was before the decision that made the report. */
  count(rollout: Rollout, report: Report): void {
    if (report.kind === 'step') {
      this.#steps.inc({ step: report.step.name, action: report.step.action, stage: report.stage });
      if (report.stage === 'ended') this.#timeGraceWait(rollout, report.step);
    } else if (report.kind === 'release') {
      const { outcome } = report;
      const startedAt = running(releaseOf(rollout))?.startedAt;
      this.#releases.inc({ outcome });
      this.#releaseDurations.observe({ outcome }, startedAt ? secondsSince(startedAt) : 0);
    } else {
      this.#events.inc({ type: report.kind === 'warning' ? 'Warning' : 'Normal', reason: report.reason });
      if (report.reason === 'DriftRepaired') this.#repairs.inc();
      const { namespace, name } = rollout.metadata;
      if (report.reason === 'CleanupAbandoned')
        this.#abandonedCleanups.inc({ namespace, rollout: name, hook: report.hook });
    }
  }

  #timeGraceWait({ status }: Rollout, { name: step, resource, action }: StepName): void {
    const entry = status?.graceExpectations?.find((each) => each.resource === resource && each.action === action);
    this.#graceWaits.observe({ step, action }, entry ? secondsSince(entry.lastModified) : 0);
  }
}
