/** At most `length` characters, and never half of one: the API server would store that as another. */
export function cutAt(length: number, text: string): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** "RolledBack" as "Rolled back". */
export function inWords(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** By code unit, which suits timestamps. `localeCompare` would load megabytes of ICU's tables. */
export function compareText(a = '', b = ''): number {
  return Number(a > b) - Number(a < b);
}
