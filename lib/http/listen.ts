import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '../input-error.js';

/** How long requests in flight get to finish when a server closes. */
const GRACE = 2_000;

export interface Address {
  /** Undefined for every interface. */
  host: string | undefined;
  port: number;
}

export interface Listener {
  /** The port in use, which the system chose if 0 was asked for. */
  readonly port: number;
  close(): Promise<void>;
}

/** Reads `host:port`, `[ipv6]:port` or `:port`. `flag` is where the user wrote it. */
export function parseAddress(text: string, flag: string): Address {
  const [, ipv6, host, port] = /^(?:\[([^\]]+)\]|([^:/\s]*)):(\d{1,5})$/.exec(text) ?? [];
  if (!port || Number(port) > 65_535)
    throw new InputError(`${flag}: ${JSON.stringify(text)} is not an address. Write host:port or :port, as in :8081.`);
  return { host: ipv6 ?? (host || undefined), port: Number(port) };
}

/** Starts an HTTP or HTTPS server. `flag` is what the user changes if the address cannot be had. */
export async function listen(server: Server, { host, port }: Address, flag: string): Promise<Listener> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(`Cannot listen on ${host ?? ''}:${port} (${messageOf(error)}). Choose another with ${flag}.`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        // Does not wait for the callback: a connection that never finished its TLS handshake would hold it up.
        const overdue = setTimeout(() => resolve(server.closeAllConnections()), GRACE);
        server.close(() => resolve(clearTimeout(overdue)));
      }),
  };
}

export function reply(response: ServerResponse, code: number, body: string, type = 'text/plain; charset=utf-8'): void {
  response.writeHead(code, { 'Content-Type': type, 'Content-Length': Buffer.byteLength(body) }).end(body);
}
