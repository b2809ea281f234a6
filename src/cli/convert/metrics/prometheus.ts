import { argoAuthentication, flaggerAuthentication, flaggerHeaders } from './credentials.js';
import type { ArgoMetric, MetricSource } from './metric-source.js';

/** Sluice needs one number, and the worst series passes only if all do. */
function worstOf(query: string, { provider, every }: ArgoMetric): string {
  if (!every) return query;
  if (every.min !== undefined && every.max !== undefined)
    provider.refuse('gives several series, and no one of them is the worst by both bounds');
  return `${every.max === undefined ? 'min' : 'max'}(\n${query}\n)`;
}

export const PROMETHEUS: MetricSource = {
  type: 'prometheus',
  matchers:
    /\b(?<label>\w{1,99})\s{0,9}(?<operator>=~|!~|!=|=)\s{0,9}(?<quote>["'`])(?<value>(?:\\.|[^\\"'`]){0,2048})\k<quote>/dg,
  fromArgo(metric) {
    const { conversion, provider, member } = metric;
    if (provider.get('rangeQuery').isSet) provider.get('rangeQuery').refuse('has no equivalent; use a subquery');
    if (member.some((key) => key !== '0')) provider.refuse('gives several series, of which the condition picks one');
    const timeout = provider.get('timeout');
    if ((timeout.integer() ?? 0) > 10) conversion.warn(timeout, 'is left out: Sluice waits 10s for an answer');
    const url = provider.get('address').text();
    const query = worstOf(provider.get('query').requiredText().trim(), metric);
    return { query, settings: url ? { url, ...argoAuthentication(metric) } : undefined };
  },
  fromFlagger({ conversion, provider, query }) {
    const url = provider.get('address').requiredText();
    const headers = flaggerHeaders(conversion, provider);
    return { query, settings: { url, headers, ...flaggerAuthentication(conversion, provider) } };
  },
};
