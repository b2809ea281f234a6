import { numberAnnotation, PodServer } from '../../../src/sandbox/pod-server.js';

const BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, Infinity];

/** The application in a pod that has `delay-seconds`. It answers that late, and serves a histogram of its durations. */
export class TimedPodServer extends PodServer {
  readonly #counts = BUCKETS.map(() => 0);
  #sum = 0;

  answer(response) {
    const began = performance.now();
    const finish = () => {
      const seconds = (performance.now() - began) / 1000;
      this.#sum += seconds;
      for (const [index, bound] of BUCKETS.entries()) if (seconds <= bound) this.#counts[index]++;
      super.answer(response);
    };
    setTimeout(finish, 1000 * numberAnnotation(this.pod, 'delay-seconds'));
  }

  metrics() {
    const bucket = (bound, index) => `bucket{le="${bound < Infinity ? bound : '+Inf'}"} ${this.#counts[index]}`;
    const series = [...BUCKETS.map(bucket), `sum ${this.#sum}`, `count ${this.#counts.at(-1)}`];
    return [...super.metrics(), ...series.map((each) => `http_duration_seconds_${each}`)];
  }
}
