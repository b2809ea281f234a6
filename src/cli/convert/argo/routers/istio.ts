import { writePath } from '../../../../core/objects/paths.js';
import type { Field } from '../../field.js';
import { recordAt, recordsAt, textAt, type Json } from '../../objects.js';
import { customRoute, DESTINATION_RULE, VIRTUAL_SERVICE } from '../../routes.js';
import { unpin } from '../roles.js';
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

function serviceOf(host: string | undefined): string | undefined {
  return host?.split('.')[0];
}

/** Returns the Service. Sluice adds a canary subset of its own. */
function releaseSubsets({ conversion, roles, service }: RouterInput, field: Field): string | undefined {
  const rule = conversion.editNamed(
    DESTINATION_RULE,
    field.get('name'),
    "Remove its canary subset, and Argo's hash from the others",
  );
  const canary = field.get('canarySubsetName').text();
  conversion.leaveOut(field, { additionalSubsetNames: 'Sluice pins every subset to the stable pods' });
  if (!rule) return service;
  const subsets = recordsAt(rule, 'spec.subsets').filter(({ name }) => name !== canary);
  for (const subset of subsets) unpin(subset, 'labels', roles);
  writePath(rule, 'spec.subsets', subsets);
  return serviceOf(textAt(rule, 'spec.host'));
}

function releaseRules({ conversion, managedRoutes }: RouterInput, field: Field, sideOf: SideOf): string {
  const name = field.get('name');
  const [first = '', namespace = conversion.namespace] = name.requiredText().split('.');
  if (first !== name.requiredText() && namespace !== conversion.namespace)
    name.refuse('is in another namespace, where Sluice changes nothing');
  const manifest = conversion.find(VIRTUAL_SERVICE, first);
  const object = manifest ? conversion.edit(manifest) : conversion.editNamed(VIRTUAL_SERVICE, name, ONLY_STABLE);
  const named = field.get('routes').texts();
  for (const key of ['tcpRoutes', 'tlsRoutes']) field.get(key).take();
  const spec = recordAt(object, 'spec');
  if (spec.http) spec.http = recordsAt(spec, 'http').filter((rule) => !managedRoutes.includes(String(rule.name)));
  const leadsTo = (rule: Json, side: string): boolean => recordsAt(rule, 'route').some((each) => sideOf(each) === side);
  const rules = ['http', 'tcp', 'tls']
    .flatMap((protocol) => recordsAt(spec, protocol))
    .filter((rule) => leadsTo(rule, 'stable'));
  const isNamed = (rule: Json): boolean =>
    named.length > 0 && rule.name
      ? named.includes(textAt(rule, 'name') ?? '')
      : rules.length === 1 || leadsTo(rule, 'canary');
  warnOfOtherRules(conversion, field, rules.filter((rule) => !isNamed(rule)).length);
  for (const rule of rules) keepStable(rule, 'route', sideOf);
  return first;
}

export const istio: Router = (input, field) => {
  const rule = field.get('destinationRule');
  const subsets = {
    ...input,
    service: rule.get('stableSubsetName').text(),
    canaryService: rule.get('canarySubsetName').text(),
  };
  const sideOf: SideOf = (backend) =>
    rule.isSet
      ? sideByName(subsets, textAt(backend, 'destination.subset'))
      : sideByName(input, serviceOf(textAt(backend, 'destination.host')));
  const names = oneOrMany(field, 'virtualService', 'virtualServices').map((each) => releaseRules(input, each, sideOf));
  const { customNetworkRefs = [] } = customRoute(VIRTUAL_SERVICE, names);
  if (!rule.isSet) return { routes: names.length > 0 ? [{ customNetworkRefs }] : [] };
  const service =
    releaseSubsets(input, rule) ?? rule.refuse('is in none of the files, and only its host tells the Service');
  customNetworkRefs.push({ ...DESTINATION_RULE, name: rule.get('name').requiredText() });
  return { routes: [{ service, customNetworkRefs }], bySubset: true };
};
