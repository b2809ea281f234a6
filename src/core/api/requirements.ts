import { sameJson } from '../objects/json.js';
import { fitName } from '../objects/object.js';

// A required check or hook keeps its name. Another of that name runs too, as NAME-2, so that neither hides the other.

interface Named {
  name?: string;
  preset?: string;
}

function nameOf({ name, preset }: Named): string {
  return name ?? preset ?? '';
}

/** `item` under a name that none of `others` has. */
export function renamedBeside<T extends Named>(others: T[], item: T): T {
  const taken = new Set(others.map(nameOf));
  let name = nameOf(item);
  for (let count = 2; taken.has(name); count++) name = fitName(nameOf(item), `-${count}`);
  return name === nameOf(item) ? item : { ...item, name };
}

/** A Rollout's own checks or hooks, and then the required ones. One that is in both lists runs once. */
export function withRequired<T extends Named>(own: T[], required: T[]): T[] {
  if (required.length === 0) return own;
  const kept: T[] = [];
  for (const item of own.filter((each) => !required.some((other) => sameJson(each, other)))) {
    const collides = required.some((other) => nameOf(other) === nameOf(item));
    kept.push(collides ? renamedBeside([...required, ...own, ...kept], item) : item);
  }
  return [...kept, ...required];
}
