import type { Field } from '../field.js';

// Argo's conditions are programs. This reads those that compare one number with constants, and finds by trying values
// which of them pass. No library for Expr could give that range.

const MAX_LENGTH = 500;
const NUMBER = /^(?:(?:asFloat|asInt|float|int)\()?["']?(-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d{1,3})?)["']?\)?$/;
const MEMBER = /\.(\w+)|\[(\d+)\]|\[["']([^"']*)["']\]/gy;

/** A number, NaN, or undefined for an empty result. */
type Value = number | undefined;
/** Undefined where Argo would report an error. */
type Test = (value: Value) => boolean | undefined;

const OPERATORS: Record<string, (a: number, b: number) => boolean> = {
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
};

export interface Verdicts {
  min?: number;
  max?: number;
  /** Whether a bound was moved, because it did not pass itself. */
  isStrict: boolean;
  /** Whether some number meets neither condition. */
  hasGap: boolean;
  passesEmpty: boolean;
  passesNaN: boolean;
  member: string[];
  /** Whether the conditions are about all of the values in a list. */
  isOfAll: boolean;
}

/** Splits at each separator that stands in no parentheses. */
function split(text: string, separator: RegExp): string[] {
  let depth = 0;
  const masked = text.replace(/[^]/g, (character) => {
    depth += Number(character === '(') - Number(character === ')');
    return depth > 0 || character === ')' ? '_' : character;
  });
  const cuts = [...masked.matchAll(separator)];
  const starts = [0, ...cuts.map(({ 0: cut, index }) => index + cut.length)];
  return starts.map((start, position) => text.slice(start, cuts[position]?.index).trim());
}

function inside(text: string, call: RegExp): string | undefined {
  const [start] = call.exec(text) ?? [];
  return start !== undefined && text.endsWith(')') ? text.slice(start.length, -1).trim() : undefined;
}

class Parser {
  readonly constants: number[] = [];
  member: string[] | undefined;
  isOfAll = false;

  constructor(private field: Field) {}

  condition(field: Field, text: string | undefined): Test | undefined {
    this.field = field;
    if (text === undefined) return undefined;
    if (text.length > MAX_LENGTH) field.refuse(`is longer than ${MAX_LENGTH} characters`);
    return this.test(text.replace(/\s+/g, ' ').trim());
  }

  private refuse(): never {
    return this.field.refuse('does more than compare one number with bounds');
  }

  private test(text: string): Test {
    for (const [separator, decisive] of [[/\|\|| or /g, true] as const, [/&&| and /g, false] as const]) {
      const parts = split(text, separator);
      if (parts.length === 1) continue;
      const tests = parts.map((part) => this.test(part));
      return (value) =>
        tests.reduce<boolean | undefined>((so, test) => (so === !decisive ? test(value) : so), !decisive);
    }
    const [left = '', right, ...more] = split(text, /[<>=!]=|[<>]/g);
    if (right !== undefined && more.length === 0)
      return this.comparison(left, text.slice(left.length, text.length - right.length).trim(), right);
    const [negation] = /^(?:!|not )/.exec(text) ?? [];
    if (negation) {
      const test = this.test(text.slice(negation.length).trim());
      return (value) => {
        const result = test(value);
        return result === undefined ? undefined : !result;
      };
    }
    return this.call(text);
  }

  private call(text: string): Test {
    const [group, nan, all] = [/^\(/, /^isNaN\(/, /^all\(/].map((call) => inside(text, call));
    if (group !== undefined) return this.test(group);
    if (nan !== undefined) {
      const read = this.operand(nan);
      return (value) => (read(value) === undefined ? undefined : Number.isNaN(read(value)));
    }
    const [list = '', predicate] = split(all ?? '', /,/g);
    // The list is written into the predicate, which must not make that grow at each level.
    if (predicate === undefined || !/^[\w.[\]]{1,30}$/.test(list)) return this.refuse();
    const test = this.test(
      predicate
        .replace(/^\{|\}$/g, '')
        .replaceAll('#', list)
        .trim(),
    );
    this.isOfAll = true;
    return (value) => value === undefined || test(value);
  }

  private comparison(left: string, operator: string, right: string): Test {
    const compare = OPERATORS[operator] ?? this.refuse();
    if (right === 'nil' && left === 'result') return (value) => compare(Number(value !== undefined), 0);
    // A query that Sluice can read gives one series or none.
    if (left === 'len(result)' && /^[01]$/.test(right))
      return (value) => compare(Number(value !== undefined), Number(right));
    const [a, b] = [this.operand(left), this.operand(right)];
    return (value) => {
      const [first, second] = [a(value), b(value)];
      return first === undefined || second === undefined ? undefined : compare(first, second);
    };
  }

  private operand(text: string): (value: Value) => Value {
    const constant = Number(NUMBER.exec(text)?.[1]);
    if (Number.isFinite(constant)) {
      this.constants.push(constant);
      return () => constant;
    }
    const converted = inside(text, /^(?:asFloat|asInt|float)?\(/);
    if (converted !== undefined) return this.operand(converted);
    const [first = '', fallback] = split(inside(text, /^default\(/) ?? '', /,/g);
    if (fallback !== undefined) {
      const [read, otherwise] = [this.operand(first), this.operand(fallback)];
      return (value) => read(value) ?? otherwise(value);
    }
    const [, path] = /^results?\b(.*)$/.exec(text) ?? [];
    const keys = [...(path ?? '').matchAll(MEMBER)];
    const member = keys.map(([, name, index, quoted]) => name ?? index ?? quoted ?? '');
    if (keys.map(([key]) => key).join('') !== path || String(this.member ?? member) !== String(member)) this.refuse();
    this.member = member;
    return (value) => value;
  }
}

/** Sluice's bounds pass, so one that must not is moved in its tenth digit. */
function moved(bound: number, direction: 1 | -1): number {
  const digit = 10 ** (Math.floor(Math.log10(Math.abs(bound) || 1)) - 9);
  return Number((bound + direction * digit).toPrecision(15));
}

/** `textOf` gives a condition with its arguments filled in. */
export function verdictsOf(metric: Field, textOf: (field: Field) => string | undefined): Verdicts {
  const parser = new Parser(metric);
  const [success, failure] = [metric.get('successCondition'), metric.get('failureCondition')].map((field) =>
    parser.condition(field, textOf(field)),
  );
  if (!success && !failure) metric.refuse('has no condition, and so leaves the verdict to a person');
  const passes = (value: Value): boolean =>
    (success ? success(value) === true : true) && (failure ? failure(value) === false : true);
  // The even ones lie around the constants, which are the odd ones.
  const constants = [...new Set(parser.constants)].sort((a, b) => a - b);
  const probes = [
    -Infinity,
    ...constants.flatMap((each, index) => [each, (each + (constants[index + 1] ?? Infinity)) / 2]),
  ];
  const results = probes.map(passes);
  const [first, last] = [results.indexOf(true), results.lastIndexOf(true)];
  const isBounded = [first > 0, last < probes.length - 1];
  if (first < 0 || results.slice(first, last).includes(false) || !isBounded.includes(true))
    metric.refuse('has conditions that are not a minimum, a maximum or both');
  const boundAt = (index: number, inwards: 1 | -1): number =>
    index % 2 === 1 ? (probes[index] ?? 0) : moved(probes[index - inwards] ?? 0, inwards);
  return {
    min: isBounded[0] ? boundAt(first, 1) : undefined,
    max: isBounded[1] ? boundAt(last, -1) : undefined,
    isStrict: [first, last].some((index, side) => isBounded[side] === true && index % 2 === 0),
    hasGap: probes.some((value) => success?.(value) === false && failure?.(value) === false),
    passesEmpty: passes(undefined),
    passesNaN: passes(NaN),
    member: parser.member ?? [],
    isOfAll: parser.isOfAll,
  };
}
