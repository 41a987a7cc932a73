import { createServer } from 'node:http';
import { listen, parseAddress, reply, type Listener } from '../../lib/http/listen.js';
import type { Logger } from '../../lib/logger.js';

const FLAG = '--health-address';

/** `/healthz` does not depend on the API server, since restarting the operator would not bring that back. */
export async function serveProbes(address: string, isReady: () => boolean, log: Logger): Promise<Listener> {
  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0];
    if (path !== '/healthz' && path !== '/readyz') reply(response, 404, 'not found\n');
    else if (path === '/healthz' || isReady()) reply(response, 200, 'ok\n');
    else reply(response, 503, 'not ready\n');
  });
  const listener = await listen(server, parseAddress(address, FLAG), FLAG);
  log.info('Serving /healthz and /readyz', { port: listener.port });
  return listener;
}
