import { expect } from 'chai';
import { useBuiltCli } from './built-cli.js';

describe('sluice completion', () => {
  const { run } = useBuiltCli();

  it('completes in bash', () => {
    const script = `source <(sluice completion bash)
      try() { COMP_WORDS=(sluice "$@"); COMP_CWORD=$#; _sluice; echo "\${COMPREPLY[*]}"; }
      try ap; try status -o ''; try wait --t`;
    expect(run('bash', ['-c', script]).stdout).to.equal('approve\njson yaml\n--timeout\n');
  });
});
