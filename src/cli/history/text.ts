import { since } from '../common/durations.js';
import { table } from '../common/terminal.js';
import type { Release } from '../inspection/revisions.js';

export function historyText(releases: Release[], now: number): string[] {
  return table([
    ['REVISION', 'OUTCOME', 'REPLACES', 'TOOK', 'ENDED', 'IMAGES'],
    ...releases.map(({ revision, outcome, replaces = '-', startedAt, endedAt, images }) => [
      revision,
      outcome,
      replaces,
      since(startedAt, Date.parse(endedAt)),
      `${since(endedAt, now)} ago`,
      images.join(', ') || '-',
    ]),
  ]);
}
