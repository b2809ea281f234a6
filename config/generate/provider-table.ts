import { groupOf } from '../../src/core/objects/object.js';
import type { ProviderKind } from '../../src/core/traffic/provider.js';
import { GATEWAY_PROVIDERS } from '../../src/core/traffic/providers/gateway.js';
import { CLASSES, SUPPORTED_KINDS } from '../../src/core/traffic/registry.js';

const HEADINGS = ['Provider', 'Named by', 'Matches', 'Header changes', 'Also', 'The canary joins', 'Limits on matches'];
const TABLE = /^\| Provider +\| Named by .*\n(?:\|.*\n)+/m;

const code = (words: string[]): string => words.map((word) => `\`${word}\``).join(', ');

function row({ title, capabilities }: ProviderKind, namedBy: string): string[] {
  const { matches, headerChanges, sticks, mirrors, registersTargets, rules = [] } = capabilities;
  return [
    title.replace(/^an? /, ''),
    code([namedBy]),
    code(matches),
    code(headerChanges),
    code([...(sticks ? ['sticky'] : []), ...(mirrors ? ['mirror'] : [])]),
    registersTargets ? 'At weight 0, before its pods' : 'Once it serves',
    rules.map(({ accepts }) => accepts.replaceAll('|', '\\|')).join('. '),
  ];
}

/** Padded as Prettier would. */
function markdown(rows: string[][]): string {
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |\n`;
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map(line)
    .join('');
}

/** The manual's page, with its table of what each provider can do made from what the providers state. */
export function withProviderTable(page: string): string {
  if (!TABLE.test(page)) throw new Error('the page has no table of providers');
  const table = markdown([
    HEADINGS,
    ...Object.entries(GATEWAY_PROVIDERS).map(([field, provider]) => row(provider, `gateway.${field}`)),
    ...[...CLASSES].map(([name, provider]) => row(provider, `ingress.classType: ${name}`)),
    ...SUPPORTED_KINDS.flatMap(({ provider, ...type }) =>
      provider ? [row(provider, `${groupOf(type)} ${type.kind}`)] : [],
    ),
  ]);
  return page.replace(TABLE, () => table);
}
