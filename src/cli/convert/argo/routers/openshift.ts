import { writePath } from '../../../../core/objects/paths.js';
import { nonEmpty } from '../../../../core/objects/json.js';
import { recordAt, recordsAt } from '../../objects.js';
import { customRoute } from '../../routes.js';
import { keepStable, ONLY_STABLE, sideByName, type Router } from './router.js';

const ROUTE = { apiVersion: 'route.openshift.io/v1', kind: 'Route' };
/** The router applies changes at most every 5 s. */
const GRACE_PERIOD_SECONDS = 10;

export const openshift: Router = (input, field) => {
  const names = field
    .get('routes')
    .items()
    .map((name) => {
      if (name.requiredText().includes('/')) name.refuse('is in another namespace, where Sluice changes nothing');
      const spec = recordAt(input.conversion.editNamed(ROUTE, name, ONLY_STABLE), 'spec');
      const rule = { backends: [recordAt(spec, 'to'), ...recordsAt(spec, 'alternateBackends')] };
      keepStable(rule, 'backends', (backend) => sideByName(input, backend.name));
      const [to, ...others] = rule.backends;
      spec.to = to;
      writePath(spec, 'alternateBackends', nonEmpty(others));
      return name.requiredText();
    });
  return {
    routes: names.length > 0 ? [{ gracePeriodSeconds: GRACE_PERIOD_SECONDS, ...customRoute(ROUTE, names) }] : [],
  };
};
