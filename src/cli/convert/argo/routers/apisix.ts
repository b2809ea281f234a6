import { recordsAt } from '../../objects.js';
import { APISIX_ROUTE, customRoute } from '../../routes.js';
import { keepStable, ONLY_STABLE, sideByName, warnOfOtherRules, type Router, type SideOf } from './router.js';

export const apisix: Router = (input, field) => {
  const [name, named] = [field.get('route', 'name'), field.get('route', 'rules').texts()];
  const sideOf: SideOf = ({ serviceName }) => sideByName(input, serviceName);
  const rules = recordsAt(input.conversion.editNamed(APISIX_ROUTE, name, ONLY_STABLE), 'spec.http').filter((rule) =>
    recordsAt(rule, 'backends').some((each) => sideOf(each) === 'stable'),
  );
  const others = rules.filter((rule) => named.length > 0 && !named.includes(String(rule.name)));
  warnOfOtherRules(input.conversion, field, others.length);
  for (const rule of rules) keepStable(rule, 'backends', sideOf);
  return { routes: [customRoute(APISIX_ROUTE, [name.requiredText()])] };
};
