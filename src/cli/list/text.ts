import { table, type Cell } from '../common/terminal.js';
import { toneOf, type Summary } from '../inspection/summary.js';
import { describeStep, stateName } from '../inspection/words.js';

export function listText(summaries: Summary[], withNamespace: boolean): string[] {
  const withGroup = summaries.some(({ group }) => group);
  const rows = summaries.map((summary): Cell[] => {
    const { namespace, name, group = '-', state, step, canaryWeight, message, deletion } = summary;
    return [
      namespace,
      name,
      { text: stateName(state), tone: toneOf(state) },
      describeStep(summary) ?? '-',
      step && canaryWeight !== undefined ? `${canaryWeight}%` : '-',
      ...(withGroup ? [group] : []),
      deletion ? `${deletion}. ${message}` : message,
    ];
  });
  const all = [['NAMESPACE', 'NAME', 'STATE', 'STEP', 'WEIGHT', ...(withGroup ? ['GROUP'] : []), 'MESSAGE'], ...rows];
  return table(all.map((row) => row.slice(withNamespace ? 0 : 1)));
}
