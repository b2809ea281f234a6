export type Destination =
  | { kind: 'host'; url: URL }
  | { kind: 'service'; url: URL; name: string; port: number }
  | { kind: 'refused'; cause: string };

const SERVICE_HOST = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(\.cluster\.local)?$/;

export function isAllowed(hostname: string, port: number, allowedHosts: readonly string[]): boolean {
  const hosts = [hostname, `${hostname}:${port}`];
  return allowedHosts.some((allowed) =>
    allowed.startsWith('*.') ? hosts.some((host) => host.endsWith(allowed.slice(1))) : hosts.includes(allowed),
  );
}

/**
 * Where a Rollout in `namespace` may have the controller send a request. Whoever writes a Rollout must not gain the
 * controller's reach. The URL may come from a Secret, so no cause quotes it.
 */
export function destinationOf(text: string, namespace: string, allowedHosts: readonly string[] | 'any'): Destination {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    return { kind: 'refused', cause: 'must be an http or https URL' };
  if (url.username || url.password)
    return { kind: 'refused', cause: 'may not hold a user or password; put a token in a Secret' };
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const [, name, itsNamespace] = SERVICE_HOST.exec(url.hostname) ?? [];
  if (name && itsNamespace === namespace) return { kind: 'service', url, name, port };
  if (allowedHosts === 'any' || isAllowed(url.hostname, port, allowedHosts)) return { kind: 'host', url };
  const cause = `must name a Service as NAME.${namespace}.svc, or a host in the controller's --allowed-hosts`;
  return { kind: 'refused', cause };
}
