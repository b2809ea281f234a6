import { since } from '../common/durations.js';
import { table } from '../common/terminal.js';
import type { Release } from '../inspection/revisions.js';

export function historyText(releases: Release[], now: number): string[] {
  const rows = releases.map(({ revision, outcome, replaces = '-', startedAt, endedAt, images }) => {
    const took = since(startedAt, Date.parse(endedAt));
    return [revision, outcome, replaces, took, `${since(endedAt, now)} ago`, images.join(', ') || '-'];
  });
  return table([['REVISION', 'OUTCOME', 'REPLACES', 'TOOK', 'ENDED', 'IMAGES'], ...rows]);
}
