/** Runs kubectl as the administrator, and rejects if it fails. It ends with the sandbox, as a drain may never end. */
export async function kubectl(sandbox, ...args) {
  const { tools, kubeconfig, directory } = sandbox;
  const program = sandbox.spawn('kubectl', tools.kubectl, ['--kubeconfig', kubeconfig, ...args], { HOME: directory });
  if ((await program.exited).code !== 0) throw program.failure(`${args.join(' ')} failed`);
}
