export const POLICIES = { apiVersion: 'sluice.dev/v1', kind: 'RolloutPolicy', plural: 'rolloutpolicies' };

export function policy(spec, name = 'production') {
  return { apiVersion: POLICIES.apiVersion, kind: POLICIES.kind, metadata: { name }, spec };
}

const window = (fields) => ({ windows: [{ from: '09:00', to: '16:00', ...fields }] });
const hook = { name: 'gate', when: 'AfterStep', url: 'http://gate.shop.svc/' };

/** Each with the field and a part of the cause that admission and `lint` both give. */
export const INVALID_POLICIES = [
  [window({ timeZone: 'Europe/Berln' }), 'spec.windows[0].timeZone', 'must be an IANA time zone'],
  [window({ from: '9am' }), 'spec.windows[0].from', 'must be a time of day'],
  [window({ to: '24:30' }), 'spec.windows[0].to', 'must be a time of day'],
  [window({ to: '9:00' }), 'spec.windows[0].to', 'is the same as from'],
  [
    { freezes: [{ from: '2027-11-30T00:00:00Z', to: '2027-11-25T00:00:00Z' }] },
    'spec.freezes[0].to',
    'must be after from',
  ],
  [{ approvers: { groups: [] } }, 'spec.approvers', 'needs a group or a user'],
  [{ approvers: { users: ['ann '] } }, 'spec.approvers.users[0]', 'a space at an end'],
  [
    { rolloutSelector: { matchExpressions: [{ key: 'tier', operator: 'In' }] } },
    'spec.rolloutSelector.matchExpressions[0].values',
    'is required for In',
  ],
  [
    { namespaceSelector: { matchLabels: { env: 'prod,dev' } } },
    'spec.namespaceSelector.matchLabels["env"]',
    'is not a valid label value',
  ],
  [
    { defaults: { steps: [{ replicas: 1, traffic: '200%' }] } },
    'spec.defaults.steps[0].traffic',
    'must be a whole percentage',
  ],
  [{ defaults: { rollbackWindow: 11 } }, 'spec.defaults.rollbackWindow', 'must be from 0 to 10'],
  [{ defaults: { notifications: [{ name: 'team' }] } }, 'spec.defaults.notifications[0].url', 'is required'],
  [{ required: { checks: [{ name: 'errors', query: 'up' }] } }, 'spec.required.checks[0]', 'needs min, max or both'],
  [
    { required: { hooks: [{ ...hook, url: 'gate.example' }] } },
    'spec.required.hooks[0].url',
    'must be an http or https URL',
  ],
  [{ required: { hooks: [hook, hook] } }, 'spec.required.hooks[1].name', 'appears twice'],
];
