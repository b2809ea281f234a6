import type { BackendRef } from '../../objects/kinds.js';
import type { SideNames } from '../provider.js';
import { sideNamed, type Side } from '../rules/dialect.js';

export function sideOfBackend(
  { name, group = '', kind = 'Service', namespace }: BackendRef,
  sides: SideNames,
): Side | undefined {
  const isLocal = group === '' && kind === 'Service' && (namespace ?? sides.namespace) === sides.namespace;
  return isLocal ? sideNamed(name, sides) : undefined;
}
