import { PODS } from '../../src/core/objects/kinds.js';
import { hasFinished, isLive, isReady } from '../../src/core/objects/pods.js';
import { Informer } from '../../src/kube/informer.js';
import { until } from '../../src/sandbox/until.js';

export const tagOf = ({ spec }) => spec.containers[0].image.split(':')[1];

/** Counts a namespace's pods at each of their changes, so that one that runs only for a moment is seen too. */
export class Census {
  moments = [];

  constructor(client, namespace) {
    const onChange = () => this.moments.push(this.pods());
    this.informer = new Informer(client, PODS, { scope: { namespace }, onChange, onError() {} });
  }

  /** Those that are neither terminating nor finished. */
  pods(tag) {
    return this.informer.list().filter((pod) => isLive(pod) && !hasFinished(pod) && (!tag || tagOf(pod) === tag));
  }

  /** Forgets what came before. */
  restart() {
    this.moments = [this.pods()];
  }

  most(tag) {
    return Math.max(...this.moments.map((pods) => pods.filter((pod) => tagOf(pod) === tag).length));
  }

  fewestReady(tag) {
    return Math.min(...this.moments.map((pods) => pods.filter((pod) => tagOf(pod) === tag && isReady(pod)).length));
  }

  /** Waits for exactly so many pods of each tag, all ready, and no others. */
  until(counts) {
    const wanted = Object.entries(counts).flatMap(([tag, count]) => Array(count).fill(tag));
    return until(`the pods ${wanted}`, () => {
      const found = this.pods().map((pod) => (isReady(pod) ? tagOf(pod) : `unready ${tagOf(pod)}`));
      if (`${found.sort()}` !== `${wanted.sort()}`) throw new Error(`there are ${found}`);
      return true;
    });
  }

  untilEmpty() {
    return until('every pod to go', () => this.informer.list().length === 0);
  }
}
