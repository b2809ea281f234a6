const FLAG_WITH_SEPARATE_VALUE = /^(-n|--namespace|--context|--kubeconfig)$/;
const ONE_WORD_FLAG = /^(-A|--all-namespaces|-n.+|--(namespace|context|kubeconfig)=.*)$/;

/** Rewrites two forms that kubectl takes and commander does not: cluster flags before the command, and `-n=shop`. */
export function inCommanderStyle(typed: string[]): string[] {
  const words = typed.flatMap((word) => (/^-[nof]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : word));
  const isClusterFlag = (word = ''): boolean => FLAG_WITH_SEPARATE_VALUE.test(word) || ONE_WORD_FLAG.test(word);
  let start = 0;
  while (isClusterFlag(words[start])) start += ONE_WORD_FLAG.test(words[start] ?? '') ? 1 : 2;
  return [...words.slice(start, start + 1), ...words.slice(0, start), ...words.slice(start + 1)];
}
