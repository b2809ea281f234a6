const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The seconds in a duration such as 1m30s, as both languages write it. Undefined for any other text. */
export function secondsIn(duration = ''): number | undefined {
  const terms = [...duration.matchAll(/(\d+)(ms|[smhdw])/gy)];
  if (terms.length === 0 || terms.map(([term]) => term).join('') !== duration) return undefined;
  return terms.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0), 0);
}
