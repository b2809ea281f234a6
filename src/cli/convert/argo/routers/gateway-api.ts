import { GATEWAY_ROUTES } from '../../../../core/api/gateway-routes.js';
import type { Kind, Labels } from '../../../../core/objects/object.js';
import { selects } from '../../../../core/objects/selector.js';
import type { Field } from '../../field.js';
import { recordAt, recordsAt, textAt, type Json } from '../../objects.js';
import {
  keepStable,
  oneOrMany,
  ONLY_STABLE,
  sideByName,
  warnOfOtherRules,
  type Router,
  type RouterInput,
  type SideOf,
} from './router.js';

function selectedRoutes({ conversion }: RouterInput, selector: Field, type: Kind): Json[] {
  if (!selector.isSet) return [];
  if (selector.get('matchExpressions').isSet) selector.refuse('has matchExpressions; name the routes instead');
  const labels = selector.get('matchLabels').labels() ?? {};
  const found = conversion.input
    .list(type, conversion.namespace)
    .filter(({ value }) => selects(labels, recordAt(value, 'metadata.labels') as Labels));
  if (found.length === 0) selector.refuse('selects none of the routes in the files');
  conversion.warn(selector, 'is replaced by the names of the routes that it selects in the files');
  return found.map((manifest) => conversion.edit(manifest));
}

/** The names of the routes of one kind. `prefix` is as in `httpRoute`, `httpRoutes` and `httpRouteSelector`. */
function releaseRoutes(input: RouterInput, field: Field, prefix: string, type: Kind): string[] {
  const { conversion } = input;
  const named = oneOrMany(field, prefix, `${prefix}s`).map((each) => {
    if (typeof each.value === 'string') return each;
    if (each.get('useHeaderRoutes').flag() === false)
      conversion.warn(each, "Sluice applies a step's matches to every route");
    return each.get('name');
  });
  const selected = selectedRoutes(input, field.get(`${prefix}Selector`), type);
  const routes = [...named.map((name) => conversion.editNamed(type, name, ONLY_STABLE)), ...selected];
  const sideOf: SideOf = ({ name }) => sideByName(input, name);
  const rules = routes.flatMap((route) => recordsAt(route, 'spec.rules'));
  const sidesOf = (rule: Json): unknown[] => recordsAt(rule, 'backendRefs').map(sideOf);
  warnOfOtherRules(
    conversion,
    field,
    rules.filter((rule) => sidesOf(rule).includes('stable') && !sidesOf(rule).includes('canary')).length,
  );
  for (const rule of rules) keepStable(rule, 'backendRefs', sideOf);
  return [
    ...new Set([
      ...named.map((name) => name.requiredText()),
      ...selected.map((route) => textAt(route, 'metadata.name') ?? ''),
    ]),
  ];
}

export const gatewayApi: Router = (input, field) => {
  const [namespace, own] = [field.get('namespace'), input.conversion.namespace];
  if (namespace.text() && own && namespace.text() !== own)
    namespace.refuse('is another namespace, where Sluice changes nothing');
  // The plugin's own bookkeeping.
  for (const key of ['configMap', 'disableInProgressLabel', 'inProgressLabelKey', 'inProgressLabelValue'])
    field.get(key).take();
  const routes = GATEWAY_ROUTES.flatMap(({ field: key, type }) =>
    releaseRoutes(input, field, key.replace(/Name$/, ''), type).map((name) => ({ gateway: { [key]: name } })),
  );
  return { routes };
};
