import type { Match } from '../../../../core/api/spec.js';
import { nonEmpty } from '../../../../core/objects/json.js';
import { INGRESSES } from '../../../../core/objects/kinds.js';
import type { Field } from '../../field.js';
import { oneOrMany, ONLY_STABLE, type Router, type Routes } from './router.js';

const PREFIX = 'nginx.ingress.kubernetes.io';

function matchesIn(annotations: Map<string, Field>): Routes['matches'] {
  const [header, value, pattern, cookie] = ['header', 'header-value', 'header-pattern', 'cookie'].map((key) => {
    const field = annotations.get(`${PREFIX}/canary-by-${key}`);
    annotations.delete(`${PREFIX}/canary-by-${key}`);
    return field;
  });
  const type = pattern && !value ? 'RegularExpression' : 'Exact';
  const byHeader = (name: string): Match => ({
    headers: [{ name, value: (value ?? pattern)?.text() ?? 'always', type }],
  });
  const byCookie = (name: string): Match => ({ headers: [{ name: 'canary-by-cookie', value: name, type: 'Exact' }] });
  return [
    ...(header ? [{ field: header, match: byHeader(header.requiredText()) }] : []),
    ...(cookie ? [{ field: cookie, match: byCookie(cookie.requiredText()) }] : []),
  ];
}

export const nginx: Router = ({ conversion }, field) => {
  if ((field.get('annotationPrefix').text() ?? PREFIX) !== PREFIX)
    field.get('annotationPrefix').refuse("is not nginx's own, so it needs a Lua script");
  const annotations = new Map([
    ...field
      .get('additionalIngressAnnotations')
      .entries()
      .map(([key, each]): [string, Field] => [key.startsWith(PREFIX) ? key : `${PREFIX}/${key}`, each]),
    ...field.get('canaryIngressAnnotations').entries(),
  ]);
  const matches = matchesIn(annotations);
  const added = [...annotations].flatMap(([key, each]): [string, string][] => {
    if (!key.startsWith(`${PREFIX}/canary`)) return [[key, each.text() ?? '']];
    conversion.warn(each, 'is left out: Sluice writes the canary annotations itself');
    return [];
  });
  const canaryMetadata = nonEmpty(added) && { annotations: Object.fromEntries(added) };
  const routes = oneOrMany(field, 'stableIngress', 'stableIngresses').map((name) => {
    conversion.editNamed(INGRESSES, name, ONLY_STABLE);
    return { ingress: { name: name.requiredText(), classType: 'nginx' }, canaryMetadata };
  });
  return { routes, matches };
};
