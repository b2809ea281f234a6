import { expect } from 'chai';
import { destinationOf } from '../../../src/kube/connect.js';
import { useBuiltCli } from '../built-cli.js';

describe("a command's cluster", () => {
  const cli = useBuiltCli();

  it('says in one line that the cluster cannot be reached', () => {
    const { status, stderr } = cli.sluice(['-n=shop', 'status', 'rollout/web']);
    expect(status).to.equal(1);
    expect(stderr).to.match(
      new RegExp(`^error: cannot reach the cluster at ${cli.server}: connect ECONNREFUSED \\S+\n$`),
    );
  });

  it('takes the namespace of the context that is asked for', () => {
    const { kubeconfig, server } = cli;
    expect(destinationOf({ kubeconfig }, true)).to.deep.equal({ context: 'a', namespace: 'of-a', server });
    expect(destinationOf({ kubeconfig, context: 'b' }, true)).to.include({ context: 'b', namespace: 'of-b' });
    expect(() => destinationOf({ kubeconfig, context: 'c' }, true)).to.throw('it has no context "c"');
  });

  it('prefers $KUBECONFIG to the cluster of the pod that it runs in', () => {
    const { kubeconfig, server } = cli;
    const saved = process.env;
    process.env = { KUBECONFIG: kubeconfig, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };
    try {
      expect(destinationOf({}, true)).to.include({ server });
    } finally {
      process.env = saved;
    }
  });
});
