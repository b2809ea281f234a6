import type { Field } from '../field.js';
import { argoAuthentication } from './credentials.js';
import type { MetricSource } from './metric-source.js';

/** The keys and indexes in a path such as `{$.data[0].rate}`. */
function keysOf(jsonPath: Field): string[] {
  const [, path] = /^\{\$?(.*)\}$/.exec(jsonPath.text()?.trim() ?? '{}') ?? [];
  const parts = [...(path ?? '').matchAll(/\.([\w-]+)|\[(\d+)\]/gy)];
  if (parts.map(([part]) => part).join('') !== path) jsonPath.refuse('does more than name one value');
  return parts.map(([, key, index]) => key ?? index ?? '');
}

export const WEB: MetricSource = {
  type: 'http',
  fromArgo(metric) {
    const { conversion, provider, member, every } = metric;
    if ((provider.get('method').text() ?? 'GET') !== 'GET')
      provider.get('method').refuse('must be GET for a source of the type http');
    if (every) provider.refuse('gives a list, and Sluice reads one number');
    const timeout = provider.get('timeoutSeconds');
    if ((timeout.integer() ?? 0) > 10) conversion.warn(timeout, 'is left out: Sluice waits 10s for an answer');
    const [, address = '', parameters = ''] = /^([^?#]*)(\?[^#]*)?/.exec(provider.get('url').requiredText()) ?? [];
    // Rollouts can read all that is below the source's url, so that has as much of the path as is fixed.
    const end = address.includes('{{') ? address.lastIndexOf('/', address.indexOf('{{')) : address.length;
    const keys = [...keysOf(provider.get('jsonPath')), ...member];
    const pointer = keys.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    const settings = { url: address.slice(0, end), instant: true, ...argoAuthentication(metric) };
    return { settings, query: `${address.slice(end)}${parameters}#${pointer}` };
  },
};
