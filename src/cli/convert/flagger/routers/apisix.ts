import { APISIX_ROUTE, customRoute } from '../../routes.js';
import { nameIn, type Router } from './router.js';

/** Its built-in metrics read a second route, which Sluice does not make. */
export const APISIX: Router = {
  route(conversion, apex) {
    const name = nameIn(conversion.root.get('spec', 'routeRef'));
    conversion.editNamed(APISIX_ROUTE, name, `It must lead to Service/${apex.name}`);
    return customRoute(APISIX_ROUTE, [name.requiredText()]);
  },
};
