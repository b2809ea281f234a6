import { ABORT, APPROVE, PROMOTE } from '../api/keys.js';
import { ROLLOUTS } from '../api/rollout.js';
import type { Reread } from '../effects/outcome.js';
import { removeAnnotation } from '../objects/metadata.js';
import type { Write } from '../objects/write.js';
import type { Context } from './context.js';
import { isAborted } from './lifecycle.js';

const STILL_APPLIES: Record<string, (context: Context, value: string) => boolean> = {
  [ABORT]: isAborted,
  [PROMOTE]: (context, value) => value === steppingRevision(context),
  [APPROVE]: (context, value) => {
    const [revision, step] = value.split('/');
    return revision === steppingRevision(context) && Number(step) >= (context.position?.step ?? 1);
  },
};

function steppingRevision({ position }: Context): string | undefined {
  return position?.exit === undefined || position.exit === 'Restart' ? position?.revision : undefined;
}

/** Removes a command that is spent or names another revision. Left there, it would hit a later release of that revision. */
export function dropSpentCommand(context: Context): Write | Reread | undefined {
  const { rollout, workload, snapshot } = context;
  // Until the workload's controller has named its revision, a command that uses that name cannot be told from a stale one.
  if (!workload.object || context.deleting || !workload.named) return undefined;
  for (const [key, applies] of Object.entries(STILL_APPLIES)) {
    const value = context.command(key);
    if (value === undefined || applies(context, value)) continue;
    // It may name a revision that the cache does not show yet.
    if (!snapshot.readLive.has('workload')) return { kind: 'reread', of: 'workload' };
    const revision = value.split('/')[0];
    const recent = [context.position?.revision, context.history[0]?.revision, workload.revision].includes(revision);
    if (key === ABORT && value === workload.revision) {
      context.warn(
        'CommandIgnored',
        `It is too late to abort revision ${value}: the workload has been resumed. Revert its template`,
      );
    } else if (!recent || (key === APPROVE && !/\/\d+$/.test(value))) {
      context.warn('CommandIgnored', `${key}=${JSON.stringify(value.slice(0, 64))} names nothing in a running release`);
    }
    return removeAnnotation(ROLLOUTS, rollout, key);
  }
  return undefined;
}
