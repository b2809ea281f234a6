const TAKES_VALUE = /^(-n|--namespace|--context|--kubeconfig)$/;
const WHOLE = /^(-A|--all-namespaces|-n.+|--(namespace|context|kubeconfig)=.*)$/;

/** Rewrites two forms that kubectl takes and commander does not: cluster flags before the command, and `-n=shop`. */
export function inCommanderStyle(typed: string[]): string[] {
  const words = typed.flatMap((word) => (/^-[nof]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : word));
  let start = 0;
  for (let word = words[0]; word && (TAKES_VALUE.test(word) || WHOLE.test(word)); word = words[start])
    start += TAKES_VALUE.test(word) ? 2 : 1;
  return [...words.slice(start, start + 1), ...words.slice(0, start), ...words.slice(start + 1)];
}
