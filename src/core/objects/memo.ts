/** Remembers a result for as long as its argument lives. Objects from a cache are never changed in place. */
export function memoized<A extends object, R>(compute: (argument: A) => R): (argument: A) => R {
  const results = new WeakMap<A, R>();
  return (argument) => {
    if (!results.has(argument)) results.set(argument, compute(argument));
    return results.get(argument) as R;
  };
}
