import { INGRESSES } from '../../../../core/objects/kinds.js';
import { writePath } from '../../../../core/objects/paths.js';
import { ACTION } from '../../../../core/traffic/providers/aws-alb.js';
import { recordAt, recordsAt, type Json } from '../../objects.js';
import { oneOrMany, type Router } from './router.js';

/** How long the load balancer may take to apply a change, and to find new targets healthy. */
const GRACE_PERIOD_SECONDS = 30;

/** Argo adds the action by itself, so manifests often lack it. Returns how many paths did not use it. */
function setAction(ingress: Json, action: string, serviceName: string, servicePort: number): number {
  const forward = { type: 'forward', forwardConfig: { targetGroups: [{ serviceName, servicePort }] } };
  writePath(ingress, ['metadata', 'annotations', ACTION + action], JSON.stringify(forward));
  const paths = recordsAt(ingress, 'spec.rules').flatMap((rule) => recordsAt(rule, 'http.paths'));
  const direct = paths
    .map((path) => recordAt(path, 'backend.service'))
    .filter((service) => service.name === action && recordAt(service, 'port').name !== 'use-annotation');
  for (const service of direct) service.port = { name: 'use-annotation' };
  return direct.length;
}

export const alb: Router = ({ conversion, service = '' }, field) => {
  const prefix = field.get('annotationPrefix');
  if (prefix.text() && !ACTION.startsWith(`${prefix.requiredText()}/`))
    prefix.refuse("is not AWS's own, so it needs a Lua script");
  const action = field.get('rootService').text() ?? service;
  const port = field.get('servicePort').positive(65_535) ?? field.get('servicePort').refuse('is required');
  const stickiness = field.get('stickinessConfig');
  const maxAgeSeconds = stickiness.get('durationSeconds').positive() ?? 86_400;
  const sticky = stickiness.get('enabled').flag() ? { cookie: 'canary', maxAgeSeconds } : undefined;
  const routes = oneOrMany(field, 'ingress', 'ingresses').map((name) => {
    const ingress = conversion.editNamed(
      INGRESSES,
      name,
      `It needs the annotation ${ACTION}${action}, with the stable Service alone`,
    );
    if (ingress && setAction(ingress, action, service, port) > 0)
      conversion.warn(
        name,
        'had paths that went past the action, so that no weight applied to them. They now have the port use-annotation',
      );
    return {
      gracePeriodSeconds: GRACE_PERIOD_SECONDS,
      ingress: { name: name.requiredText(), classType: 'aws-alb' },
      sticky,
    };
  });
  return { routes };
};
