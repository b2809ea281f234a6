// What every server in the sources' contract holds, be it real or a mock. Times are in seconds.

export const STEP = 60;
/** Recent enough for any server's retention. */
export const START = Math.floor(Date.now() / 1000 / 600) * 600 - 3600;
export const END = START + 3 * STEP;

/** A value for the minute before the window, for its three, and for the unfinished one after it. */
const ROWS = [
  ['steady', 'a', [9, 0.25, 0.25, 0.25, 9]],
  ['spike', 'a', [0, 0.125, 0.75, 0.125, 0]],
  ['first', 'a', [0, 0.75, 0, 0, 0]],
  ['last', 'a', [0, 0, 0, 0.75, 0]],
  ['gaps', 'a', [null, null, 0.375, null, null]],
  ['late', 'a', [null, null, null, null, 0]],
  ['twins', 'a', [0, 0, 0, 0, 0]],
  ['twins', 'b', [0, 0, 0, 0, 0]],
];

export const SERIES = ROWS.map(([revision, pod, values]) => ({
  revision,
  pod,
  buckets: values.map((value, index) => ({ start: START + (index - 1) * STEP, value })),
}));

/** One in the middle of each bucket that has a value. */
export const SAMPLES = SERIES.flatMap(({ revision, pod, buckets }) =>
  buckets.flatMap(({ start, value }) => (value === null ? [] : { revision, pod, time: start + STEP / 2, value })),
);

/** For mocks: the revision's series, with the buckets that begin at `from` or later, and before `before`. */
export function seriesOf(revision, from, before) {
  return SERIES.filter((each) => each.revision === revision).map(({ pod, buckets }) => ({
    pod,
    buckets: buckets.filter(({ start }) => start >= from && start < before),
  }));
}

export const hasValue = ({ value }) => value !== null;
