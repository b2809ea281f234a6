import { Option, type Command } from 'commander';
import { setFlagsFromString } from 'node:v8';
import type { Flags } from '../../controller/main.js';
import { integerBetween, parseAddress, parseName, parseNames, parseWebhookUrl } from '../common/arguments.js';
import { interruptSignal } from '../common/interrupt.js';
import { externalFlags } from './external-flags.js';
import { kruiseFlags } from './kruise-flags.js';

const NAMESPACE = 'sluice-system';

function address(flag: string, description: string, fallback: string): Option {
  return new Option(`${flag} <host:port>`, description)
    .argParser(parseAddress)
    .default(parseAddress(fallback), fallback);
}

export function addControllerCommand(program: Command): void {
  const service = new Option(
    '--webhook-service <name>',
    'the webhooks are registered already, at this Service in --namespace',
  );
  const certificates = new Option('--webhook-cert-dir <directory>', 'serve its tls.crt and tls.key, and manage no CA');
  const secondsFrom = (least: number): ((text: string) => number) => integerBetween(least, 3600, 'seconds');
  const controller = program
    .command('controller')
    .description('run the controller and its admission webhooks')
    .option('--kubeconfig <file>', 'default: the cluster it runs in, else $KUBECONFIG, else ~/.kube/config')
    .option('--webhook-url <url>', 'register the webhooks at this URL', parseWebhookUrl)
    .addOption(service.argParser(parseName).conflicts('webhookUrl'))
    .option('--webhook-bind-address <host:port>', "default: the URL's host and port, or :9443", parseAddress)
    .addOption(certificates.conflicts('webhookUrl'))
    .addOption(address('--metrics-bind-address', 'serves /metrics', ':8080'))
    .addOption(address('--health-probe-bind-address', 'serves /healthz and /readyz', ':8081'))
    .option('--namespace <name>', "holds the Lease and the webhook's CA; created if missing", parseName, NAMESPACE)
    .option('--watch-namespaces <names>', 'separated by commas; default: all', parseNames)
    .option('--instance <name>', 'tells this install from others in the cluster', parseName)
    .option('--leader-elect', 'reconcile only while holding the Lease')
    .option('--lease-seconds <seconds>', 'how long a silent leader keeps the Lease', secondsFrom(3), 15)
    .option('--shutdown-delay-seconds <seconds>', 'how long to serve admission after SIGTERM', secondsFrom(0), 0);
  for (const flag of [...externalFlags(), ...kruiseFlags()]) controller.addOption(flag);
  controller
    .addOption(new Option('--log-level <level>').choices(['error', 'warn', 'info', 'debug']).default('info'))
    .action(async (options: Flags, command: Command) => {
      if (!options.webhookUrl && !options.webhookService)
        command.error('error: give --webhook-url or --webhook-service');
      if (options.prometheusTenantHeader && !options.prometheusTenant)
        command.error('error: --prometheus-tenant-header needs --prometheus-tenant');
      // This comes first, because process 1 of a container ignores a signal that has no handler.
      const interrupted = interruptSignal();
      // Left to grow, V8's young generation takes 30 MiB more and saves no time here.
      setFlagsFromString('--semi-space-growth-factor=1');
      // By default, the heap may quadruple with garbage before it is collected.
      setFlagsFromString('--heap-growing-percent=30');
      // The optimising compiler takes 10 to 20 MiB, and no code here is hot enough to repay it by much.
      setFlagsFromString('--no-opt');
      const { runController } = await import('../../controller/main.js');
      if (!(await runController(options, interrupted))) process.exitCode = 1;
    });
}
