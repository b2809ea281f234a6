import { attributionsOf, commandAttributions, COMMANDS } from '../api/attributions.js';
import { ABORT, APPROVE, OVERRIDE, PROMOTE, REQUESTED_BY } from '../api/keys.js';
import { exitOf, running, stepPositionOf } from '../api/release.js';
import { ROLLOUTS } from '../api/rollout.js';
import { writeOrDone, type Outcome } from '../effects/outcome.js';
import { warning, type Report } from '../effects/report.js';
import { removeAnnotation } from '../objects/metadata.js';
import type { Command } from './facts.js';
import { command, templateName } from './names.js';
import type { Situation } from './task.js';

function applies({ facts, release }: Situation, key: Command, value: string): boolean {
  if (key === ABORT) return facts.aborted;
  if (release.stage === 'Idle' || exitOf(release)) return false;
  if (key === PROMOTE) return value === release.revision;
  if (key === OVERRIDE) return value === release.revision && release.stage === 'Clearing';
  const [revision, step] = value.split('/');
  return revision === release.revision && Number(step) >= stepPositionOf(release).step;
}

/** A command that has done its work goes in silence. One that never could have gets a warning. */
function complaints(
  { facts: { rollout, workload }, release, records }: Situation,
  key: Command,
  value: string,
): Report[] {
  if (key === ABORT && value === workload.revision) {
    const message = `It is too late to abort ${templateName(workload)}: the workload has been resumed. To go back, run ${command(rollout, 'undo')}`;
    return [warning('CommandIgnored', message)];
  }
  const recent = [running(release)?.revision, records.history[0]?.revision, workload.revision];
  if (recent.includes(value.split('/')[0]) && (key !== APPROVE || /\/\d+$/.test(value))) return [];
  return [warning('CommandIgnored', `${key}=${JSON.stringify(value.slice(0, 64))} names nothing in a running release`)];
}

/** Removes a command that is spent or names another revision. Left there, it would hit a later release of that revision. */
export function dropSpentCommand(situation: Situation): { outcome: Outcome; reports?: Report[] } | undefined {
  const { rollout, workload, snapshot, commands, deleting } = situation.facts;
  // Until the workload's controller has named its revision, a command that uses that name cannot be told from a stale one.
  if (!workload.object || deleting || !workload.named) return undefined;
  for (const key of COMMANDS) {
    const value = commands[key];
    if (value === undefined || applies(situation, key, value)) continue;
    // It may name a revision that the cache does not show yet.
    if (!snapshot.readLive.has('workload')) return { outcome: { kind: 'reread', of: 'workload' } };
    const outcome = writeOrDone(removeAnnotation(ROLLOUTS, rollout, key));
    return { outcome, reports: complaints(situation, key, value) };
  }
  // An attribution that has outlasted its command would name the wrong user for the next. Admission puts the others back.
  const stale = Object.keys(attributionsOf(rollout)).length > Object.keys(commandAttributions(rollout)).length;
  return stale ? { outcome: writeOrDone(removeAnnotation(ROLLOUTS, rollout, REQUESTED_BY)) } : undefined;
}
