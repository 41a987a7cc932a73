import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { InputError, messageOf } from '../input-error.js';
import type { ConnectOptions } from './options.js';

const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** A kubeconfig as it is written, with the fields that need mending before `KubeConfig` sees them. */
interface ConfigFile {
  'current-context'?: string;
  clusters?: { cluster?: { 'certificate-authority'?: string } }[];
  contexts?: unknown[];
  users?: { user?: UserEntry }[];
}

interface UserEntry {
  'client-certificate'?: string;
  'client-key'?: string;
  'auth-provider'?: object;
  token?: string;
  tokenFile?: string;
  exec?: { command?: string };
}

/** Finds the configuration as kubectl does, except that it never guesses at localhost. */
export async function loadKubeConfig(options: ConnectOptions): Promise<{ kubeConfig: KubeConfig; inCluster: boolean }> {
  const { kubeconfig, context } = options;
  if (typeof kubeconfig === 'object') {
    return { kubeConfig: select(copyOf(kubeconfig), context, 'The given KubeConfig'), inCluster: false };
  }
  const files = kubeconfig === undefined ? defaultFiles() : [kubeconfig];
  const kubeConfig = new KubeConfig();
  if (files.length > 0) {
    const source = `The kubeconfig ${files.join(delimiter)}`;
    const parts = (await Promise.all(files.map(readConfigFile))).flat();
    // `KubeConfig` finds the first entry of a name, which is also kubectl's rule for merging.
    const merged = {
      'current-context': parts.find((part) => part['current-context'])?.['current-context'],
      clusters: parts.flatMap((part) => part.clusters ?? []),
      contexts: parts.flatMap((part) => part.contexts ?? []),
      users: parts.flatMap((part) => part.users ?? []),
    };
    // As in kubectl, an incomplete entry matters only if it is the one in use.
    kubeConfig.loadFromString(JSON.stringify(merged), { onInvalidEntry: 'filter' });
    return { kubeConfig: select(kubeConfig, context, source), inCluster: false };
  }
  if (!process.env.KUBERNETES_SERVICE_HOST || !existsSync(POD_TOKEN)) {
    throw new InputError(
      'Found no kubeconfig and no pod credentials. Pass --kubeconfig, set KUBECONFIG, or use `kindsmith dev` for a local cluster.',
    );
  }
  kubeConfig.loadFromCluster();
  return { kubeConfig: select(kubeConfig, context, "The pod's configuration"), inCluster: true };
}

/** The same entries and rules for plugins, with none of the credentials that the original has cached. */
export function copyOf(original: KubeConfig): KubeConfig {
  const copy = new KubeConfig();
  const { clusters, contexts, users, currentContext } = original;
  copy.loadFromOptions({ clusters, contexts, users, currentContext });
  copy['custom_authenticators'] = original['custom_authenticators'];
  copy.setExecCredentialPluginPolicy(original['execAuth'].policy);
  return copy;
}

function defaultFiles(): string[] {
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (listed.length === 0) return [join(homedir(), '.kube', 'config')].filter(existsSync);
  const present = listed.filter(existsSync);
  // Going on to another source would pick a cluster that the user did not ask for.
  if (present.length === 0)
    throw new InputError(`KUBECONFIG names ${listed.join(' and ')}, but there is no such file. Correct or unset it.`);
  return present;
}

async function readConfigFile(file: string): Promise<ConfigFile[]> {
  try {
    const schema = CORE_SCHEMA.withTags(mergeTag);
    const parts = loadAll(await readFile(file, 'utf8'), { schema }).filter(Boolean) as ConfigFile[];
    for (const part of parts) anchor(part, dirname(file));
    return parts;
  } catch (error) {
    // The full message quotes the lines around the fault, which may hold a key.
    const cause =
      error instanceof YAMLException ? `${error.reason} in line ${(error.mark?.line ?? 0) + 1}` : messageOf(error);
    throw new InputError(`Cannot read the kubeconfig ${file}: ${cause}. Mend it, or name another with --kubeconfig.`);
  }
}

/** Ties relative paths to the file that holds them, and puts `tokenFile` where `KubeConfig` looks for it. */
function anchor({ clusters, users }: ConfigFile, folder: string): void {
  const absolute = (path: string | undefined): string | undefined => path && resolve(folder, path);
  for (const { cluster } of clusters ?? []) {
    if (cluster) cluster['certificate-authority'] = absolute(cluster['certificate-authority']);
  }
  for (const { user } of users ?? []) {
    if (!user) continue;
    user['client-certificate'] = absolute(user['client-certificate']);
    user['client-key'] = absolute(user['client-key']);
    // A bare command is looked up on the PATH.
    if (user.exec?.command && /[\\/]/.test(user.exec.command)) user.exec.command = absolute(user.exec.command);
    if (user.tokenFile) {
      user['auth-provider'] = { name: 'tokenFile', config: { tokenFile: absolute(user.tokenFile) } };
      delete user.token;
    }
  }
}

function select(config: KubeConfig, wanted: string | undefined, source: string): KubeConfig {
  const name = wanted ?? config.currentContext;
  const context = config.getContextObject(name);
  if (!context) {
    const names = config.contexts.map((each) => each.name).join(', ');
    const fix = names ? `Pass --context with one of: ${names}.` : 'Name a complete one with --kubeconfig.';
    throw new InputError(`${source} has no ${name ? `context "${name}"` : 'current context'}. ${fix}`);
  }
  config.setCurrentContext(name);
  if (
    !/^https?:\/\//.test(config.getCurrentCluster()?.server ?? '') ||
    !URL.canParse(config.getCurrentCluster()!.server)
  )
    throw new InputError(
      `${source} has no server URL for the cluster "${context.cluster}". Set its "server" to https://HOST:PORT.`,
    );
  if (context.user && !config.getCurrentUser())
    throw new InputError(`${source} has no user "${context.user}", whom the context "${name}" names. Add that user.`);
  return config;
}
