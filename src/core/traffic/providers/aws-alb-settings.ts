import { Duration } from 'luxon';
import { isRecord } from '../../objects/json.js';
import { SERVICES } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import type { ProviderInput } from '../provider.js';

// What the AWS Load Balancer Controller reads from annotations, where a Service's go before its Ingress's.

export const PREFIX = 'alb.ingress.kubernetes.io/';
const HEALTH_CHECK_SECONDS = { usual: 15, most: 300 };

/** With the values that apply where none is set. */
const LOGIN: Labels = {
  'auth-type': 'none',
  'auth-idp-cognito': '',
  'auth-idp-oidc': '',
  'auth-on-unauthenticated-request': 'authenticate',
  'auth-scope': 'openid',
  'auth-session-cookie': 'AWSELBAuthSessionCookie',
  'auth-session-timeout': '604800',
};

function ofIngress({ object }: ProviderInput, name: string): string | undefined {
  return object.metadata.annotations?.[PREFIX + name];
}

function ofTargetGroup(input: ProviderInput, name: string): string | undefined {
  const service = input.objects.get(SERVICES, input.sides.stable);
  return service?.metadata.annotations?.[PREFIX + name] ?? ofIngress(input, name);
}

/** A new target gets requests once it has passed one health check. */
export function registration(input: ProviderInput): Duration {
  const stated = Number(ofTargetGroup(input, 'healthcheck-interval-seconds'));
  const { usual, most } = HEALTH_CHECK_SECONDS;
  return Duration.fromObject({ seconds: stated > 0 ? Math.min(stated, most) : usual });
}

/** A Service's login settings count only while its action has one target group. */
export function loginLoss(input: ProviderInput): string | undefined {
  const changed = Object.entries(LOGIN).flatMap(([name, usual]) =>
    (ofTargetGroup(input, name) ?? usual) === (ofIngress(input, name) ?? usual) ? [] : name,
  );
  const hasLogin = (ofTargetGroup(input, 'auth-type') ?? 'none') !== 'none';
  if (!changed.includes('auth-type') && !(hasLogin && changed.length > 0)) return undefined;
  const keys = changed.map((name) => PREFIX + name).join(', ');
  return `would lose the login settings of Service/${input.sides.stable} for both sides, since they count only while an action has one target group. Give the Ingress the same ${keys}`;
}

/** The controller reads an action's keys without regard to case. */
export function memberOf(value: unknown, name: string): unknown {
  return Object.entries(isRecord(value) ? value : {}).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

export const STICKINESS = 'targetGroupStickinessConfig';

export function isSticky(forwardConfig: unknown): boolean {
  return memberOf(memberOf(forwardConfig, STICKINESS), 'enabled') === true;
}

/** AWS refuses such an action, and only an Event on the Ingress would say so. */
export function stickinessConflict(input: ProviderInput, forwardConfigs: unknown[]): string | undefined {
  const key = 'target-group-attributes';
  const attributes = [ofTargetGroup(input, key), input.routing.canaryMetadata?.annotations?.[PREFIX + key]];
  const sticky = attributes.some((list) =>
    list?.split(',').some((each) => each.replaceAll(/\s/g, '') === 'stickiness.enabled=true'),
  );
  if (!sticky || forwardConfigs.every(isSticky)) return undefined;
  return `has stickiness.enabled=true for Service/${input.sides.stable}, and AWS splits such targets only if the action is sticky too. Add "targetGroupStickinessConfig": {"enabled": true, "durationSeconds": 300} to its forwardConfig`;
}
