import type { Reporter } from '../../core/reconcile/ports.js';
import type { EventRecorder } from './events.js';
import type { Logger } from './logger.js';
import type { Metrics } from './metrics.js';

export function createReporter(log: Logger, metrics: Metrics, events: EventRecorder): Reporter {
  return (object, report) => {
    const rollout = `${object.metadata.namespace ?? ''}/${object.metadata.name}`;
    const { message } = report;
    metrics.reported(object, report);
    if (report.kind === 'step') {
      const { name: step, resource, action } = report.step;
      const { stage, remaining } = report;
      const remainingMs = remaining && Math.ceil(remaining.toMillis());
      log.log({ level: 'info', message, rollout, step, resource, action, stage, remainingMs });
      if (stage === 'started') events.record(object.standsFor ?? object, 'Normal', step, message);
    } else if (report.kind === 'release') {
      log.log({ level: 'info', message, rollout, outcome: report.outcome });
      events.record(object.standsFor ?? object, 'Normal', report.outcome, message);
    } else if (report.kind === 'job') {
      log.log({ level: 'info', message, rollout });
    } else {
      const { kind, reason } = report;
      const type = kind === 'warning' ? 'Warning' : 'Normal';
      log.log({ level: kind === 'warning' ? 'warn' : 'info', message, rollout, reason });
      events.record(object.standsFor ?? object, type, reason, message);
    }
  };
}
