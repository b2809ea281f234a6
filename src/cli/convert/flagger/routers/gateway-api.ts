import { nonEmpty } from '../../../../core/objects/json.js';
import { HTTP_ROUTES } from '../../../../core/objects/kinds.js';
import type { Field } from '../../field.js';
import { conditionsOf } from '../../matches.js';
import { OF_PODS } from '../built-in.js';
import { putRoute, type Router } from './router.js';

const PATH_TYPES = { exact: 'Exact', prefix: 'PathPrefix', regex: 'RegularExpression' };

function matchOf(field: Field): object {
  const [path] = Object.entries(PATH_TYPES).flatMap(([key, type]) => {
    const value = field.get('uri', key).text();
    return value ? { type, value } : [];
  });
  const [headers, queryParams] = [conditionsOf(field.get('headers')), conditionsOf(field.get('queryParams'))];
  return { path, method: field.get('method', 'exact').text(), headers, queryParams };
}

function headerChanges(field: Field): object | undefined {
  const [set, add] = ['set', 'add'].map((key) =>
    nonEmpty(Object.entries(field.get(key).labels() ?? {}).map(([name, value]) => ({ name, value }))),
  );
  return field.isSet ? { set, add, remove: nonEmpty(field.get('remove').texts()) } : undefined;
}

function rewriteOf(field: Field): object | undefined {
  const [uri, type = 'ReplaceFullPath'] = [field.get('uri').text(), field.get('type').text()];
  const path = uri && { type, [type === 'ReplacePrefixMatch' ? 'replacePrefixMatch' : 'replaceFullPath']: uri };
  return field.isSet ? { hostname: field.get('authority').text(), path } : undefined;
}

function corsOf(field: Field): object | undefined {
  if (!field.isSet) return undefined;
  const listOf = (key: string): string[] | undefined => nonEmpty(field.get(key).texts());
  return {
    allowOrigins: listOf('allowOrigin'),
    allowMethods: listOf('allowMethods'),
    allowHeaders: listOf('allowHeaders'),
    exposeHeaders: listOf('exposeHeaders'),
    allowCredentials: field.get('allowCredentials').flag(),
    maxAge: field.get('maxAge').seconds(),
  };
}

function filtersOf(service: Field): object[] {
  const filters: (readonly [string, string, unknown])[] = [
    ['RequestHeaderModifier', 'requestHeaderModifier', headerChanges(service.get('headers', 'request'))],
    ['ResponseHeaderModifier', 'responseHeaderModifier', headerChanges(service.get('headers', 'response'))],
    ['URLRewrite', 'urlRewrite', rewriteOf(service.get('rewrite'))],
    ['CORS', 'cors', corsOf(service.get('corsPolicy'))],
    ...service
      .get('mirror')
      .items()
      .map((each) => ['RequestMirror', 'requestMirror', each.take()] as const),
  ];
  return filters.flatMap(([type, key, filter]) => (filter ? { type, [key]: filter } : []));
}

export const GATEWAY_API: Router = {
  sticks: true,
  builtIn: OF_PODS,
  route(conversion, apex) {
    const { name, port, field } = apex;
    const [request, backendRequest] = [field.get('timeout').text(), field.get('backendTimeout').text()];
    const rule = {
      matches: nonEmpty(field.get('match').items().map(matchOf)),
      filters: nonEmpty(filtersOf(field)),
      timeouts: (request ?? backendRequest) && { request, backendRequest },
      backendRefs: [{ name, port }],
    };
    putRoute(conversion, apex, HTTP_ROUTES, {
      parentRefs: field.get('gatewayRefs').take() ?? field.get('gatewayRefs').refuse('is required for the Gateway API'),
      hostnames: nonEmpty(field.get('hosts').texts()),
      rules: [rule],
    });
    return { gateway: { httpRouteName: name } };
  },
};
