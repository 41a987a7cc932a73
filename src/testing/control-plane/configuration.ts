import { generateKeyPairSync } from 'node:crypto';

/** Which kube-apiserver writes by itself into its `--cert-dir`, with the authority that signed it. */
export const SERVER_CERTIFICATE = 'apiserver.crt';
export const AUDIT_LOG = 'audit.log';

/** The files that the flags below name, all relative to the control plane's folder. */
export function configurationFiles(token: string): Record<string, string> {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return {
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    'accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
    'audit.json': JSON.stringify({
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }],
    }),
  };
}

export function etcdFlags(client: string, peer: string): string[] {
  return [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    // A lone member waits out one election before it serves.
    '--heartbeat-interval=10',
    '--election-timeout=100',
  ];
}

export function apiServerFlags(etcd: string, port: number, audit: boolean): string[] {
  return [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    '--advertise-address=127.0.0.1',
    // The default one refuses a loopback address.
    '--endpoint-reconciler-type=none',
    // A webhook that names a Service is dialled at its cluster IP, which must not be some other machine's address.
    '--service-cluster-ip-range=127.96.0.0/16',
    '--cert-dir=.',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    '--service-account-issuer=https://localhost',
    // No controller makes the `default` ServiceAccount that it would demand of every Pod.
    '--disable-admission-plugins=ServiceAccount',
    // As on OpenShift, so that permissions that suffice here suffice everywhere.
    '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
    ...(audit ? ['--audit-policy-file=audit.json', `--audit-log-path=${AUDIT_LOG}`, '--audit-log-maxsize=4096'] : []),
  ];
}

export function controllerManagerFlags(kubeconfig: string, controllers: readonly string[]): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--secure-port=0',
    '--leader-elect=false',
    `--controllers=${controllers.join(',')}`,
    // At the default rate, deleting one namespace takes seconds.
    '--kube-api-qps=500',
    '--kube-api-burst=1000',
  ];
}

export function kubeconfigText(server: string, authority: Buffer, token: string): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'kindsmith',
    clusters: [{ name: 'kindsmith', cluster: { server, 'certificate-authority-data': authority.toString('base64') } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'kindsmith', context: { cluster: 'kindsmith', user: 'admin', namespace: 'default' } }],
  };
  return JSON.stringify(config, null, 2);
}
