import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import type { Cluster, KubeConfig, User } from '@kubernetes/client-node';
import { getProxyForUrl } from 'proxy-from-env';
import { InputError, messageOf } from '../input-error.js';
import { copyOf } from './kubeconfig.js';

/** How long files, such as a projected token, are trusted not to have changed. */
const FILE_LIFETIME = 60_000;
/** Long enough to log in through a browser. */
const PLUGIN_DEADLINE = 120_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** What a request needs to be let in. */
export interface Access {
  /** Holds the TLS identity and the way through a proxy. The same object for as long as those stay the same. */
  agent: Agent;
  /** Names and values in turn. */
  headers: string[];
}

/** The current context's credentials, asked of `KubeConfig` only when they may have changed. */
export class Credentials {
  private access: Access | undefined;
  private identity = '';
  private validUntil = 0;
  private loading: Promise<Access> | undefined;
  private readonly cluster: Cluster;
  private readonly user: User;

  constructor(private readonly config: KubeConfig) {
    this.cluster = routed(config.getCurrentCluster()!);
    // Without a user, `KubeConfig` leaves out the cluster's CA too.
    this.user = withExecInfo(config.getCurrentUser() ?? { name: 'anonymous' }, this.cluster);
  }

  /** Undefined when `load` is due. */
  get current(): Access | undefined {
    return Date.now() < this.validUntil ? this.access : undefined;
  }

  /** Concurrent callers share one load, so that a burst of requests runs a plugin once. */
  load(): Promise<Access> {
    return (this.loading ??= this.read().finally(() => (this.loading = undefined)));
  }

  /** Tells that the server did not accept `access`. */
  refused(access: Access): void {
    if (access === this.access) this.validUntil = 0;
  }

  /** Closes the connections that carry no request. */
  dropIdle(): void {
    for (const socket of Object.values(this.access?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  private async read(): Promise<Access> {
    // A copy, because `KubeConfig` cannot be told to forget a token that was refused.
    const config = copyOf(this.config);
    config.loadFromClusterAndUser(this.cluster, this.user);
    const options: RequestOptions = {};
    let overdue: NodeJS.Timeout | undefined;
    try {
      await new Promise((resolve, reject) => {
        overdue = setTimeout(reject, PLUGIN_DEADLINE, new Error('it gave no answer in two minutes')).unref();
        config.applyToHTTPSOptions(options).then(resolve, reject);
      });
      // A key that does not fit its certificate would otherwise look like a server that cannot be reached.
      if (options.cert) createSecureContext({ cert: options.cert, key: options.key });
    } catch (error) {
      throw this.explain(error);
    } finally {
      clearTimeout(overdue);
    }
    const headers = Object.entries(options.headers ?? {}).flatMap(([name, value]) => [name, String(value).trim()]);
    if (options.auth) headers.push('Authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`);
    this.access = { agent: this.agentFor(options), headers };
    this.validUntil = this.user.exec ? pluginExpiry(config, this.user) : Date.now() + FILE_LIFETIME;
    return this.access;
  }

  private agentFor({ agent, ca, cert, key }: RequestOptions): Agent {
    const identity = [ca, cert, key].map(String).join();
    if (this.access) {
      if (identity === this.identity) return this.access.agent;
      this.dropIdle();
      Object.assign(this.access.agent, { keepAlive: false });
    }
    this.identity = identity;
    // There is one server, and the usual name of a pool joins all certificates into a string twice a request.
    return Object.assign(agent as Agent, { keepAlive: true, keepAliveMsecs: 15_000, getName: () => 'api' });
  }

  private explain(error: unknown): InputError {
    const { name, exec } = this.user;
    // A parser's message quotes the plugin's output, which may hold a token.
    const garbled = /^(SyntaxError|TypeError)$/.test((error as Error).name);
    const cause = exec && garbled ? 'it printed no ExecCredential' : messageOf(error).trim().replace(/\s+/g, ' ');
    return new InputError(
      exec
        ? `The credential plugin ${exec.command} of the user "${name}" failed: ${cause}. Check that it is installed and that you are logged in.`
        : `Cannot load the credentials of the user "${name}": ${cause}. Check the kubeconfig.`,
    );
  }
}

/** Adds the environment's proxy, as Go does: never for loopback, and never over the kubeconfig's own. */
function routed(cluster: Cluster): Cluster {
  const { protocol, hostname } = new URL(cluster.server);
  const local = LOOPBACK.test(hostname);
  if (protocol === 'http:' && !local && !cluster.skipTLSVerify) {
    throw new InputError(
      `The server ${cluster.server} would get credentials unencrypted. Use https, or set insecure-skip-tls-verify.`,
    );
  }
  return {
    ...cluster,
    proxyUrl: cluster.proxyUrl || (local ? undefined : getProxyForUrl(cluster.server)),
    // `KubeConfig` asks for this before it speaks plain HTTP, as to `kubectl proxy`.
    skipTLSVerify: cluster.skipTLSVerify || protocol === 'http:',
  };
}

/** Plugins learn from this variable which version to answer in. `KubeConfig` does not set it. */
function withExecInfo(user: User, { server, caData }: Cluster): User {
  if (!user.exec) return user;
  const { apiVersion, provideClusterInfo, env } = user.exec;
  const cluster = provideClusterInfo ? { server, 'certificate-authority-data': caData } : undefined;
  const value = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } });
  return { ...user, exec: { ...user.exec, env: [...(env ?? []), { name: 'KUBERNETES_EXEC_INFO', value }] } };
}

/** A credential without an expiry is good until the server refuses it. */
function pluginExpiry(config: KubeConfig, user: User): number {
  // `KubeConfig` has no public way to ask.
  const plugins: { tokenCache?: Record<string, { status: { expirationTimestamp?: string } }> }[] =
    config['authenticators'];
  const credential = plugins.find((plugin) => plugin.tokenCache)?.tokenCache?.[user.name];
  return Date.parse(credential?.status.expirationTimestamp ?? '') || Infinity;
}
