/** The styles that have replicas and run on Kubernetes' own controllers. */
export const SCALABLE_STYLES = [
  { style: 'canary', kind: 'Deployment', replacesPods: false },
  { style: 'partition', kind: 'Deployment', replacesPods: true },
  { style: 'blueGreen', kind: 'Deployment', replacesPods: false },
  { style: 'statefulSet', kind: 'StatefulSet', replacesPods: true },
].map((each) => ({
  ...each,
  /** The pods of each revision during a step. */
  sides: (replicas, added) => ({ v1: each.replacesPods ? replicas - added : replicas, v2: added }),
}));

export const ONE_POD = [{ replicas: 1, traffic: '20%' }];
