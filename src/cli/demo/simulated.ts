import type { KubeObject } from '../../core/objects/object.js';
import { planRelease } from '../plan/plan.js';
import { subjectsOf } from '../plan/subjects.js';
import type { Screen } from './screen.js';

/** Runs a release and a rollback in the simulator. Resolves to whether both ended with no request lost. */
export async function runOnSimulator(screen: Screen, objects: KubeObject[], proxyLagSeconds: number): Promise<boolean> {
  let sound = true;
  for (const subject of subjectsOf(
    objects.map((object) => ({ file: 'the sample', value: { ...object }, lineOf: () => 1 })),
  )) {
    for (const rollback of [false, true]) {
      const plan = await planRelease(subject, { rollback, podStartSeconds: 1, proxyLagSeconds });
      screen.heading(plan.lines.join('\n'));
      sound &&= plan.sound;
    }
  }
  screen.heading('This was the in-memory model: no cluster ran, and no request was sent.');
  return sound;
}
