import { expect } from 'chai';
import { BUILT_IN_PRESETS } from '../../../src/core/analysis/presets.js';
import { addWindow, NO_EVIDENCE } from '../../../src/core/analysis/sequential.js';
import { PROMQL } from '../../../src/core/analysis/source.js';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { proxyRules } from '../../../src/simulator/routes.js';
import { canaryShareOf, tagOf } from './promises/true-state.js';

const REQUESTS_PER_SECOND = 200;

const OTHER_LANGUAGE = {
  templateError: () => undefined,
  fill: (template, { revision }) => template.replace('{{revision}}', revision),
};
const BY_NAME = {
  thanos: { language: PROMQL, delaySeconds: 0 },
  cloud: { language: OTHER_LANGUAGE, delaySeconds: 120, bucketSeconds: 60 },
};
const SOURCES = {
  find: (name = 'thanos') => BY_NAME[name] ?? `there is no source ${name}`,
};

/** Prometheus, hooks and a receiver of notifications for a run. It records what the controller asks of them. */
export class RecordingExternal {
  presets = BUILT_IN_PRESETS;
  sources = SOURCES;
  latencyMs = 300;
  /** By image tag. */
  errorRates = { v1: 0.01, bad: 0.2 };
  value = 0.1;
  /** A reading that replaces every other. */
  trouble;
  refuses = () => false;
  /** Whether a refusal is the API server's. */
  unsent;
  windows = [];
  measures = [];
  calls = [];
  milestones = [];

  constructor(run) {
    this.run = run;
    run.external = this;
  }

  notify(milestone) {
    this.milestones.push(milestone);
  }

  answer(probe) {
    if (probe.kind === 'measure') {
      this.measures.push({ ...probe, wall: this.run.wall });
      return { ...probe, readings: probe.checks.map((check) => this.read(check, probe)) };
    }
    const error = this.refuses(probe.payload) ? 'it answered 503' : undefined;
    const weight = Math.round(100 * Math.max(0, ...proxyRules(this.run.store).map(canaryShareOf)));
    this.calls.push({ ...probe.payload, error, weight, tags: this.run.tags(), at: this.run.now });
    return { ...probe, error, unsent: this.unsent };
  }

  /** Counts come from the pods that the query names, so a query for the wrong side or revision finds others or none. */
  read(check, { start, end }) {
    if (this.trouble) return this.trouble;
    if (check.kind === 'threshold') return { kind: 'value', value: this.value };
    const counts = ({ requests: selector }) => {
      const pod = this.run.store
        .list({ apiVersion: 'v1', kind: 'Pod' })
        .find(({ metadata: { labels } }) =>
          selector.includes(`"${labels['pod-template-hash'] ?? labels['controller-revision-hash']}"`),
        );
      const requests = pod ? (REQUESTS_PER_SECOND * (end - start)) / 2000 : 0;
      return { requests, errors: pod ? requests * (this.errorRates[tagOf(pod)] ?? 0.01) : 0 };
    };
    const reading = { kind: 'counts', canary: counts(check.canary), stable: counts(check.stable) };
    this.windows.push({ start, end, ...reading });
    return reading;
  }

  /** The calls that succeeded, without the repeats that a crash may cause. */
  get succeeded() {
    const done = this.calls.filter(({ error }) => !error);
    return done.filter(({ idempotencyKey }, index) => idempotencyKey !== done[index - 1]?.idempotencyKey);
  }

  get story() {
    return this.succeeded.map(({ when, step, outcome }) => [when, step, outcome].filter(Boolean).join(' '));
  }

  /** Replays every status that was stored. The evidence may change only by one window that begins where the last ended. */
  expectEachWindowOnce() {
    const stored = this.run.store.changes
      .filter(({ object }) => object.kind === ROLLOUTS.kind && object.status?.analysis)
      .map(({ object }) => object.status.analysis);
    let [release, evidence, end, counted] = [undefined, NO_EVIDENCE, -Infinity, 0];
    for (const analysis of stored) {
      if (analysis.release !== release) [release, evidence, end] = [analysis.release, NO_EVIDENCE, -Infinity];
      const now = analysis.checks[0].logLikelihoods ?? NO_EVIDENCE;
      if (`${now}` === `${evidence}`) continue;
      const fits = this.windows.find(
        ({ start, canary, stable }) => start >= end && `${addWindow(evidence, canary, stable, 1.5)}` === `${now}`,
      );
      expect(fits, 'one new window that explains the evidence').not.to.equal(undefined);
      const taken = this.windows.findLast((each) => each.end === Date.parse(analysis.windowEnd)) ?? fits;
      expect(taken.start, 'the start of a window').to.be.at.least(end);
      [evidence, end] = [now, taken.end];
      counted++;
    }
    expect(counted, 'windows counted').to.be.above(0);
  }
}
