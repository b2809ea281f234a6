import type { Command } from 'commander';
import { ApiError, hasCode, messageOf } from '../../core/objects/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { CredentialError } from '../../kube/credential.js';
import { approverRefusal } from './approver-refusal.js';
import { parseName, parseRolloutName } from './arguments.js';
import { invocationOf, type Invocation } from './invocation.js';
import { CLI_FIELD_MANAGER } from './program-name.js';

const REQUEST_TIMEOUT_MS = 15_000;

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

interface SessionOptions extends ClusterOptions {
  fieldManager?: string;
  /** In a pod, prefers the pod's own cluster to a default kubeconfig. */
  ownClusterFirst?: boolean;
}

export interface Session {
  client: KubeClient;
  namespace: string;
  /** The namespace to list in, or undefined with -A. */
  scope: string | undefined;
  context: string | undefined;
  invocation: Invocation;
}

export function kubeconfigCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, else ~/.kube/config')
    .option('--context <name>', "default: the kubeconfig's current one");
}

export function clusterCommand(program: Command, usage: string, description: string): Command {
  const command = kubeconfigCommand(program, usage, description);
  return command.option('-n, --namespace <name>', "default: the context's", parseName);
}

export function rolloutCommand(program: Command, verb: string, description: string): Command {
  return clusterCommand(program, verb, description).argument('<name>', 'the Rollout', parseRolloutName);
}

export function allNamespacesCommand(program: Command, usage: string, description: string): Command {
  return clusterCommand(program, usage, description).option('-A, --all-namespaces', 'look in every namespace');
}

function explainError(error: unknown, server: string, unanswered: boolean): unknown {
  if (hasCode(error, 401)) return new Error(`the cluster at ${server} refused the credentials; log in again`);
  const refusal = approverRefusal(error);
  if (refusal) return new Error(refusal);
  if (hasCode(error, 403)) return new Error(`permission denied: ${error.message}`);
  if (!unanswered || error instanceof ApiError || error instanceof CredentialError) return error;
  // A host with several addresses fails with one error for each, and the AggregateError itself has no message.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return new Error(`cannot reach the cluster at ${server}: ${messageOf(cause).trim()}`);
}

export async function withCluster(options: SessionOptions, action: (session: Session) => Promise<void>): Promise<void> {
  const { connect, destinationOf } = await import('../../kube/connect.js');
  const { kubeconfig, fieldManager = CLI_FIELD_MANAGER, ownClusterFirst } = options;
  const { context, server, ...fallback } = destinationOf(options, !ownClusterFirst);
  const namespace = options.namespace ?? fallback.namespace;
  let unanswered = false;
  // The context is fixed here, so that a `kubectl config use-context` cannot move a long wait to another cluster.
  const client = connect({ kubeconfig, context, fieldManager }).with({
    timeoutMs: REQUEST_TIMEOUT_MS,
    waitsForLogin: true,
    onExchange: ({ code }) => (unanswered = code === 'none'),
  });
  const invocation = invocationOf(options);
  try {
    await action({ client, namespace, scope: options.allNamespaces ? undefined : namespace, context, invocation });
  } catch (error) {
    throw explainError(error, server, unanswered);
  } finally {
    client.close();
  }
}
