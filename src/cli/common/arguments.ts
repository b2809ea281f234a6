import { InvalidArgumentError } from 'commander';
import type { Address } from '../../controller/http-server.js';

export function parseAddress(text: string): Address {
  const [, host, port] = /^\[?([^[\]]*?)\]?:(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535) throw new InvalidArgumentError('Expected HOST:PORT or :PORT.');
  return { host: host === '' ? undefined : host, port: Number(port) };
}

export function parseWebhookUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' || url.search || url.hash || url.username) {
    throw new InvalidArgumentError('Expected an https URL with no user, query or fragment.');
  }
  return url;
}

export function parseName(text: string): string {
  if (!/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)) {
    throw new InvalidArgumentError(`"${text}" is not a name of up to 63 lower-case letters, digits and inner hyphens.`);
  }
  return text;
}

export function parseNames(text: string): string[] {
  return [...new Set(text.split(',').map(parseName))];
}

/** Takes a number of seconds, or a duration such as kubectl's `1h30m`. */
export function parseSeconds(text: string): number {
  const [whole, hours = 0, minutes = 0, seconds = 0] =
    /^(?:(\d{1,3})h)?(?:(\d{1,5})m)?(?:(\d{1,5}(?:\.\d+)?)s?)?$/.exec(text) ?? [];
  if (!whole) throw new InvalidArgumentError('Expected seconds below 100000, or a duration such as 90s, 5m or 1h30m.');
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}

export function integerBetween(least: number, most: number, unit?: string): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number ${unit ? `of ${unit} ` : ''}from ${least} to ${most}.`);
  };
}

/** Also takes `rollout/web`, as `kubectl get -o name` prints it. */
export function parseRolloutName(text: string): string {
  const name = text.replace(/^rollouts?(\.rollouts\.kruise\.io)?\//i, '');
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError('Expected the name of a Rollout, such as web or rollout/web.');
}
