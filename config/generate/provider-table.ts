import { groupOf } from '../../src/core/objects/object.js';
import type { ProviderKind } from '../../src/core/traffic/provider.js';
import { GATEWAY_PROVIDERS } from '../../src/core/traffic/providers/gateway.js';
import { CLASSES, SUPPORTED_KINDS } from '../../src/core/traffic/registry.js';
import { code } from './markdown.js';

const HEADINGS = ['Provider', 'Named by', 'Matches', 'Header changes', 'Also', 'The canary joins', 'Limits on matches'];

function row({ title, capabilities }: ProviderKind, namedBy: string): string[] {
  const { matches, headerChanges, sticks, mirrors, registersTargets, rules = [] } = capabilities;
  return [
    title.replace(/^an? /, ''),
    code([namedBy]),
    code(matches),
    code(headerChanges),
    code([...(sticks ? ['sticky'] : []), ...(mirrors ? ['mirror'] : [])]),
    registersTargets ? 'At weight 0, before its pods' : 'Once it serves',
    rules.map(({ accepts }) => accepts).join('. '),
  ];
}

/** What each provider states that it can do. */
export function providerTable(): string[][] {
  return [
    HEADINGS,
    ...Object.entries(GATEWAY_PROVIDERS).map(([field, provider]) => row(provider, `gateway.${field}`)),
    ...[...CLASSES].map(([name, provider]) => row(provider, `ingress.classType: ${name}`)),
    ...SUPPORTED_KINDS.flatMap(({ provider, ...type }) =>
      provider ? [row(provider, `${groupOf(type)} ${type.kind}`)] : [],
    ),
  ];
}
