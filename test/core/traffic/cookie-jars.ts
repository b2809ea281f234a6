// Browsers before a route that is sticky by rules. They are counted as fractions of a crowd, so every share is exact.

const cookiesIn = (filters = []) =>
  filters
    .flatMap(({ responseHeaderModifier }) => responseHeaderModifier?.add ?? [])
    .filter(({ name }) => name === 'Set-Cookie')
    .map(({ value }) => value);

/** The rules in the order in which the proxy tries them. */
const READERS = {
  HTTPRoute: ({ rules }) =>
    rules
      .map(({ matches: [{ headers }], filters, backendRefs }) => ({
        pattern: headers?.[0].value,
        backends: backendRefs.map((each) => ({
          canary: each.name === 'web-canary',
          weight: each.weight,
          cookies: [...cookiesIn(filters), ...cookiesIn(each.filters)],
        })),
      }))
      .sort((a, b) => Number(!a.pattern) - Number(!b.pattern)),
  VirtualService: ({ http }) =>
    http.map((rule) => ({
      pattern: rule.match?.[0].headers.cookie.regex,
      backends: rule.route.map((each) => ({
        canary: each.destination.host === 'web-canary' || each.destination.subset === 'canary',
        weight: each.weight ?? 1,
        cookies: [rule, each].flatMap(({ headers }) => headers?.response?.add?.['set-cookie'] ?? []),
      })),
    })),
};

export class Crowd {
  groups = [{ size: 100, jar: { session: 'own' } }];
  /** The percentage that has gone from the canary to the stable side. */
  wentBack = 0;

  /** Every browser makes some requests. Returns the percentage whose last one reached the canary. */
  visit({ kind, spec }, requests = 4) {
    const rules = READERS[kind](spec);
    for (let each = 0; each < requests; each++)
      this.groups = this.groups.flatMap((group) => this.request(group, rules));
    return Math.round(this.groups.reduce((sum, { size, canary }) => sum + (canary ? size : 0), 0));
  }

  request({ size, jar, canary: before }, rules) {
    const header = Object.entries(jar)
      .map((pair) => pair.join('='))
      .join('; ');
    const { backends } = rules.find(({ pattern }) => !pattern || new RegExp(`^(?:${pattern})$`).test(header));
    const total = backends.reduce((sum, { weight }) => sum + weight, 0);
    return backends
      .filter(({ weight }) => weight > 0)
      .map(({ canary, weight, cookies }) => {
        if (before && !canary) this.wentBack += (size * weight) / total;
        const set = Object.fromEntries(cookies.map((cookie) => cookie.split(';')[0].split('=')));
        return { size: (size * weight) / total, jar: { ...jar, ...set }, canary };
      });
  }
}
