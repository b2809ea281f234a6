import * as z from 'zod';
import { parseJson, sameJson } from '../../objects/json.js';
import { WEIGHTS_ONLY } from '../capabilities.js';
import { sideNamed, type Sticky } from '../rules/dialect.js';
import { noStatus } from '../rules/evidence.js';
import { ruleProvider } from '../rules/rule-provider.js';
import {
  isSticky,
  loginLoss,
  memberOf,
  PREFIX,
  registration,
  STICKINESS,
  stickinessConflict,
} from './aws-alb-settings.js';

export const ACTION = `${PREFIX}actions.`;
const MAX_GROUPS = 5;

const group = z.looseObject({
  serviceName: z.string().optional(),
  servicePort: z.union([z.number(), z.string()]).optional(),
  targetGroupARN: z.string().optional(),
  weight: z.number().optional(),
});
const action = z.looseObject({ forwardConfig: z.looseObject({ targetGroups: z.array(group) }) });

type Group = z.output<typeof group>;
type Action = z.output<typeof action>;

function withStickiness(rule: Action, config: object | undefined): Action {
  return { ...rule, forwardConfig: { ...rule.forwardConfig, [STICKINESS]: config } };
}

/** The load balancer names its cookie itself, and no mark fits into the setting, so it is known by its duration. */
const STICKY: Sticky<Action> = {
  add: (rules, { stickiness, weight, feeds, withWeight }) =>
    rules.map((rule) =>
      feeds(rule)
        ? withStickiness(withWeight(rule, weight), { enabled: true, durationSeconds: stickiness.maxAgeSeconds })
        : rule,
    ),
  without: (rules, sides, durationSeconds) =>
    rules.map((rule) => {
      const { targetGroups, [STICKINESS]: config } = rule.forwardConfig;
      const isSplit = [sides.stable, sides.canary].every((name) =>
        targetGroups.some(({ serviceName }) => serviceName === name),
      );
      return durationSeconds && isSplit && sameJson(config, { enabled: true, durationSeconds })
        ? withStickiness(rule, undefined)
        : rule;
    }),
  usersOwn: (rules) => (rules.every(({ forwardConfig }) => isSticky(forwardConfig)) ? STICKINESS : undefined),
  unfit: (rules) =>
    rules.some(({ forwardConfig }) => memberOf(forwardConfig, STICKINESS) !== undefined)
      ? `has a ${STICKINESS} that is off, or that only some of its actions have. Remove it, since sticky sets it`
      : undefined,
  everyField: true,
};

/** Each forward action, an annotation of the user's Ingress, is one rule. */
export const AWS_ALB = ruleProvider<Action, Group>({
  title: 'an AWS ALB action',
  // One health check at the usual interval, and as long again for the registration, for which AWS gives no figure.
  capabilities: { ...WEIGHTS_ONLY, registersTargets: { leastGraceSeconds: 30 } },
  paths: ({ metadata }) =>
    Object.keys(metadata.annotations ?? {})
      .filter((key) => key.startsWith(ACTION))
      .map((key) => ['metadata', 'annotations', key]),
  codec: {
    // Checked, and then taken as it came: parsing would reorder the user's keys.
    read: (text) => [parseJson(String(text))].filter((value): value is Action => action.safeParse(value).success),
    write: ([rule]) => JSON.stringify(rule),
  },
  ruleId: () => '',
  backends: ({ forwardConfig }) => forwardConfig.targetGroups,
  withBackends: (rule, targetGroups) => ({ ...rule, forwardConfig: { ...rule.forwardConfig, targetGroups } }),
  backendId: ({ serviceName = '', servicePort = '', targetGroupARN = '' }) =>
    `${targetGroupARN}/${serviceName}:${servicePort}`,
  sideOf: ({ serviceName }, sides) => sideNamed(serviceName, sides),
  onSide: (target, sides, side) => ({ ...target, serviceName: sides[side] }),
  weightOf: ({ weight = 1 }) => weight,
  maxWeight: 999,
  exceeded: (actions) =>
    actions.some(({ forwardConfig }) => forwardConfig.targetGroups.length > MAX_GROUPS)
      ? `an action with more than the ${MAX_GROUPS} target groups that a load balancer allows`
      : undefined,
  unfit(actions, input) {
    const configs = actions.map(({ forwardConfig }) => forwardConfig);
    const alone = configs.some(({ targetGroups }) => targetGroups.length === 1);
    return (alone ? loginLoss(input) : undefined) ?? stickinessConflict(input, configs);
  },
  sticky: STICKY,
  registration,
  evidence: () => noStatus('the AWS Load Balancer Controller'),
});
