import { readFileSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../core/objects/api-error.js';

function parsePrometheusUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && ['http:', 'https:'].includes(url.protocol) && !url.username && !url.password) return url;
  throw new InvalidArgumentError('Expected an http or https URL with no user or password.');
}

function parseReadable(path: string): string {
  try {
    readFileSync(path);
    return path;
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function parseTenant(text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw new InvalidArgumentError('Expected printable ASCII with no space.');
}

function parseHosts(text: string): string[] {
  const hosts = text.toLowerCase().split(',');
  const bad = hosts.find((host) => !/^((\*\.)?[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d{1,5})?$/.test(host));
  if (bad !== undefined) throw new InvalidArgumentError(`"${bad}" is not HOST, HOST:PORT or *.DOMAIN.`);
  return hosts;
}

/** The flags that say what the controller may reach beyond the API server. */
export function externalFlags(): Option[] {
  const file = (flag: string, description: string): Option =>
    new Option(`${flag} <file>`, description).argParser(parseReadable);
  return [
    new Option('--prometheus-url <url>', 'the server that checks are read from').argParser(parsePrometheusUrl),
    file('--prometheus-token-file', 'holds a bearer token'),
    file('--prometheus-basic-auth-file', 'holds USER:PASSWORD').conflicts('prometheusTokenFile'),
    file('--prometheus-ca-file', "holds the certificates to trust, in place of the system's"),
    new Option('--prometheus-tenant <id>', 'sent as X-Scope-OrgID').argParser(parseTenant),
    file('--presets-file', 'holds more presets for checks, as YAML'),
    new Option('--allowed-hosts <hosts>', 'where else hooks and notifications may go; separated by commas')
      .argParser(parseHosts)
      .default([], 'none'),
  ];
}
