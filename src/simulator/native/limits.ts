// The controller works this out too. The simulator shares no code with it, so that a mistake in either shows.

/** A number of pods, or a percentage of `total` that is still to be rounded. */
export function podsIn(limit: number | string | undefined, total: number): number {
  return typeof limit === 'string' ? ((parseInt(limit) || 0) * total) / 100 : (limit ?? 0);
}
