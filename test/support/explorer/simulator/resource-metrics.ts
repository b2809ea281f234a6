import { isReady } from '../../../../src/core/objects/pods.js';

const TOLERANCE = 0.1;
/** What a container that states no request is taken to ask for, as if by a LimitRange. */
const DEFAULT_REQUESTS = { cpu: '100m', memory: '100Mi' };
const UNITS = { m: 1e-3, '': 1, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

/** A quantity in thousandths, in which the autoscaler calculates. */
function thousandths(quantity) {
  const [, number, unit] = /^([\d.]+)(\D*)$/.exec(String(quantity));
  return Math.round(1000 * number * UNITS[unit]);
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const tolerated = (ratio) => ratio >= 1 - TOLERANCE && ratio <= 1 + TOLERANCE;

export function requestOf({ resources }, resource) {
  return thousandths(resources?.requests?.[resource] ?? DEFAULT_REQUESTS[resource]);
}

function measure(samples, { type, averageUtilization, averageValue }) {
  const used = sum(samples.map(({ used }) => used));
  const average = Math.floor(used / samples.length);
  const current = { averageValue: average % 1000 ? `${average}m` : String(average / 1000) };
  if (type === 'AverageValue') return { current, ratio: average / thousandths(averageValue) };
  current.averageUtilization = Math.floor((100 * used) / sum(samples.map(({ request }) => request)));
  return { current, ratio: current.averageUtilization / averageUtilization };
}

/** Readiness matters only for CPU, of which a starting pod uses more than it will later. */
function sampleOf(pod, resource, usage) {
  const request = sum(pod.spec.containers.map((container) => requestOf(container, resource)));
  const phase = pod.status?.phase ?? 'Pending';
  if (phase === 'Pending') return { group: 'unready', request };
  const percent = phase === 'Running' ? usage?.(pod) : undefined;
  if (percent === undefined) return { group: 'missing', request };
  const group = resource === 'cpu' && !isReady(pod) ? 'unready' : 'measured';
  return { group, request, used: Math.round((request * percent) / 100) };
}

/** The replicas that one Resource metric asks for, and its `current` value. Undefined if no pod has been measured. */
export function recommend({ name, target }, pods, replicas, usage) {
  const samples = pods
    .filter(({ metadata, status }) => !metadata.deletionTimestamp && status?.phase !== 'Failed')
    .map((pod) => sampleOf(pod, name, usage));
  const [measured, unready, missing] = ['measured', 'unready', 'missing'].map((group) =>
    samples.filter((sample) => sample.group === group),
  );
  if (measured.length === 0) return undefined;
  const { current, ratio } = measure(measured, target);

  // The pods of which nothing is known are assumed to speak against the change.
  const busy = ({ request }) =>
    target.type === 'AverageValue'
      ? thousandths(target.averageValue)
      : (request * Math.max(100, target.averageUtilization)) / 100;
  const assumed =
    ratio > 1
      ? [...missing, ...unready].map((sample) => ({ ...sample, used: 0 }))
      : missing.map((sample) => ({ ...sample, used: busy(sample) }));
  if (assumed.length === 0)
    return { current, replicas: tolerated(ratio) ? replicas : Math.ceil(ratio * measured.length) };
  const damped = measure([...measured, ...assumed], target).ratio;
  const wanted = Math.ceil(damped * (measured.length + assumed.length));
  const reverses = (ratio - 1) * (damped - 1) < 0 || (damped - 1) * (wanted - replicas) < 0;
  return { current, replicas: ratio === 1 || tolerated(damped) || reverses ? replicas : wanted };
}
