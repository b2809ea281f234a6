import { describeWorkload } from './workload-contract.js';

describeWorkload('canary');
describeWorkload('partition', { replacesPods: true });
describeWorkload('blueGreen');
describeWorkload('statefulSet', { replacesPods: true, ordered: true });
describeWorkload('daemonSet', { replacesPods: true, newPodsStay: true });
describeWorkload('cloneSet', { replacesPods: true });
describeWorkload('blueGreenCloneSet', { wholeSteps: true });
describeWorkload('advancedStatefulSet', { replacesPods: true, ordered: true });
describeWorkload('advancedDaemonSet', { replacesPods: true, newPodsStay: true });
