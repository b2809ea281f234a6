/** Counts the letters to add, remove, change or swap to turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i < 0 || j < 0 ? Math.max(i, j) + 1 : (rows[i]?.[j] ?? 0));
  for (let i = 0; i < a.length; i++) {
    const row: number[] = (rows[i] = []);
    for (let j = 0; j < b.length; j++) {
      const swap = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j] ? at(i - 2, j - 2) + 1 : Infinity;
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i] !== b[j]), swap);
    }
  }
  return at(a.length - 1, b.length - 1);
}

/** Finds the name that was probably meant: one that is a few edits away, or that begins with what was typed. */
export function closest(typed: string, names: string[]): string | undefined {
  const word = typed.slice(0, 64).toLowerCase().replace(/[_-]/g, '');
  const ranked = names
    .map((name) => ({ name, edits: editDistance(word, name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  const isBegun = (name: string): boolean => word.length > 3 && name.toLowerCase().startsWith(word);
  return ranked.find(({ name, edits }) => edits <= Math.max(1, name.length / 3) || isBegun(name))?.name;
}
