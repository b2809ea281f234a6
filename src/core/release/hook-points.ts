import type { Hook } from '../api/hooks.js';
import type { Position } from '../api/status.js';
import { DONE, type Outcome } from '../effects/outcome.js';
import type { Context } from './context.js';
import { callHooks, hooksAt } from './hooks.js';
import { ENDINGS } from './lifecycle.js';

/** The hooks that must succeed for the release to go on. */
export function passHooks(context: Context, position: Position, when: Exclude<Hook['when'], 'Cleanup'>): Outcome {
  const step = when === 'BeforeStep' || when === 'AfterStep' ? position.step : undefined;
  const revision = context.workload.publicRevision(position);
  return callHooks(context, hooksAt(context, when), { id: position.id, revision, step });
}

/** For the end of an exit. A release that was superseded had no exit of its own, so its clean-up comes first. */
export function cleanUpRelease(context: Context, position: Position): Outcome {
  const { id, exit, superseded } = position;
  const hooks = hooksAt(context, 'Cleanup');
  const earlier = superseded ? callHooks(context, hooks, superseded) : DONE;
  if (earlier.kind !== 'done') return earlier;
  position.superseded = undefined;
  if (!exit || exit === 'Restart') return DONE;
  const revision = context.workload.publicRevision(position);
  return callHooks(context, hooks, { id, revision, outcome: ENDINGS[exit].outcome });
}

/** For a Rollout that is about to go: the hooks that no exit has called since its deletion began. */
export function cleanUpRollout(context: Context): Outcome {
  const hooks = hooksAt(context, 'Cleanup').filter(({ name }) => !context.hooks.get(name)?.final);
  return callHooks(context, hooks, { id: context.rollout.metadata.uid ?? '', outcome: 'Deleted' });
}
