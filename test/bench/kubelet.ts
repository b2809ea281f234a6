import { Kubelet } from '../../src/sandbox/kubelet.js';

/** Reports every pod as ready and runs no server, for more pods than the sandbox has addresses. It needs no proxy. */
export class ReportingKubelet extends Kubelet {
  constructor(client, _network, ...rest) {
    let count = 0;
    const allocate = () => `198.19.${(++count >> 8) & 255}.${count & 255}`;
    super(client, { allocate, release() {} }, ...rest);
  }

  run(pod, local) {
    return this.report(pod, local, { ready: true });
  }
}
