export const unpaused = (...steps) =>
  steps.map(([replicas, traffic]) => ({ replicas, traffic, pause: { duration: 0 } }));
export const THREE_STEPS = unpaused([1, '20%'], [2, '50%'], [4, '80%']);
export const TWO_STEPS = unpaused([1, '20%'], [2, '50%']);
