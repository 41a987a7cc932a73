import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { PROJECT } from './project.js';
import type { Trial } from './scenario.js';

/** Gives the path of a kubeconfig that reaches the same server through a loopback proxy, which delays both ways. */
export async function distantKubeconfig(trial: Trial, config: KubeConfig, roundTripMs: number): Promise<string> {
  const { hostname: host, port } = new URL(config.getCurrentCluster()!.server);
  const later = (action: () => void) => setTimeout(action, roundTripMs / 2);
  const forward = (from: Socket, to: Socket) =>
    from
      .on('data', (chunk) => later(() => to.write(chunk)))
      .on('error', () => from.destroy())
      .on('close', () => later(() => to.destroy()));

  const proxy = createServer({ noDelay: true }, (near) => {
    const far = connect({ host, port: Number(port), noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(proxy.listen(0, host), 'listening');
  trial.defer(() => proxy.close());

  const path = join(PROJECT, 'distant.kubeconfig');
  const address = `${host}:${(proxy.address() as AddressInfo).port}`;
  writeFileSync(path, config.exportConfig().replace(`${host}:${port}`, address), { mode: 0o600 });
  return path;
}
