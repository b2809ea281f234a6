import { Argument, Command, Option } from 'commander';
import { cpus } from 'node:os';
import { CLI } from '../../src/sandbox/sluice.js';
import { ReportingKubelet } from './kubelet.js';
import { Rig } from './rig.js';
import { WITH_MANY_PODS, WITHOUT_PROXY, WORKS } from './works.js';

const SLUICE = `node "${CLI}" controller --kubeconfig "$KUBECONFIG" --webhook-url "$WEBHOOK_URL" --metrics-bind-address "$METRICS_ADDRESS" --health-probe-bind-address "$HEALTH_ADDRESS" \${PROMETHEUS_URL:+--prometheus-url "$PROMETHEUS_URL"}`;
const numbers = (text) => text.split(',').map(Number);

const command = new Command('npm run bench --')
  .addArgument(
    new Argument('[works...]').choices(Object.keys(WORKS)).default(['single', 'concurrent', 'unproxied', 'fleet']),
  )
  .option(
    '--controller <command>',
    'a shell command that ends in one process, and uses the variables that the default does',
    SLUICE,
  )
  .option('--crds <directory>', "the controller's CRDs", 'config/crd')
  .addOption(
    new Option('--provider <name>', 'what routes the requests').choices(['nginx', 'httpRoute']).default('nginx'),
  )
  .option('--runs <count>', 'how often to repeat a measurement', Number, 5)
  .option('--sizes <counts>', 'rising: the Rollouts of a fleet, the pods of a large workload or of others', numbers)
  .option('--pods <count>', 'the pods of each Rollout in a fleet', Number, 1)
  .parse();

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const work of command.processedArgs[0]) {
  const kubelet = WITH_MANY_PODS.includes(work) ? ReportingKubelet : undefined;
  const rig = await new Rig(command.opts()).start({ withoutProxy: WITHOUT_PROXY.includes(work), kubelet });
  try {
    await rig.startController();
    await WORKS[work](rig);
  } finally {
    await rig.stop();
  }
}
