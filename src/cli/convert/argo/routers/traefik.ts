import { customRoute, TRAEFIK_SERVICE } from '../../routes.js';
import { keepStable, ONLY_STABLE, sideByName, type Router } from './router.js';

export const traefik: Router = (input, field) => {
  const name = field.get('weightedTraefikServiceName');
  const object = input.conversion.editNamed(TRAEFIK_SERVICE, name, ONLY_STABLE);
  if (object) keepStable(object, 'spec.weighted.services', (member) => sideByName(input, member.name));
  return { routes: [customRoute(TRAEFIK_SERVICE, [name.requiredText()])] };
};
