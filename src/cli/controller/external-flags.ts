import { readFileSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../core/objects/api-error.js';
import { integerBetween } from '../common/arguments.js';

/** A query sets these itself. */
const RESERVED_HEADER = /^(authorization|connection|content-.*|host|transfer-encoding|user-agent)$/i;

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

function parseTenantHeader(text: string): string {
  if (RESERVED_HEADER.test(text)) throw new InvalidArgumentError('That header has another use in a query.');
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Expected a header's name, such as THANOS-TENANT.");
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
    new Option('--prometheus-url <url>', 'the server that checks are read from by default').argParser(
      parsePrometheusUrl,
    ),
    file('--prometheus-token-file', 'holds a bearer token'),
    file('--prometheus-basic-auth-file', 'holds USER:PASSWORD').conflicts('prometheusTokenFile'),
    file('--prometheus-ca-file', "holds the certificates to trust, in place of the system's"),
    new Option('--prometheus-tenant <id>', 'sent with each query, in a header').argParser(parseTenant),
    new Option('--prometheus-tenant-header <name>', "that header's name; default: X-Scope-OrgID").argParser(
      parseTenantHeader,
    ),
    new Option('--prometheus-min-delay-seconds <seconds>', 'how long the server may take to store a sample')
      .argParser(integerBetween(0, 600, 'seconds'))
      .default(0),
    // Not checked here: a bad one must not stop the releases that use none of its sources.
    new Option('--sources-file <file>', 'holds more sources for checks, by name, as YAML'),
    file('--presets-file', 'holds more presets for checks, as YAML'),
    new Option('--allowed-hosts <hosts>', 'where else hooks and notifications may go; separated by commas')
      .argParser(parseHosts)
      .default([], 'none'),
  ];
}
