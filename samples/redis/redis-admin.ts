import { Redis as Client } from 'ioredis';

export interface Server {
  host: string;
  port: number;
  password: string;
}

export interface Replication {
  /** The host that it follows. Absent on a primary. */
  follows?: string | undefined;
  /** How much of the primary's stream it has. 0 until it has synchronised since its start. */
  offset: number;
}

/** Talks to the servers. Tests replace it. */
export class RedisAdmin {
  /** Gives `undefined` for a server that does not answer. */
  async inspect(server: Server): Promise<Replication | undefined> {
    const info = await this.send(server, 'INFO', 'replication').catch(() => undefined);
    if (typeof info !== 'string') return undefined;
    const field = (name: string): string | undefined => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1];
    const neverSynced = field('master_link_down_since_seconds') === '-1';
    return { follows: field('master_host'), offset: neverSynced ? 0 : Number(field('master_repl_offset')) + 1 };
  }

  /** Makes the server follow a host or, with none, be a primary. */
  async follow(server: Server, host: string | undefined): Promise<void> {
    await this.send(server, 'REPLICAOF', ...(host ? [host, String(server.port)] : ['NO', 'ONE']));
  }

  private async send(server: Server, command: string, ...args: string[]): Promise<unknown> {
    const limits = { connectTimeout: 2000, commandTimeout: 2000, retryStrategy: () => null };
    const client = new Client({ ...server, ...limits }).on('error', () => {});
    try {
      return await client.call(command, ...args);
    } finally {
      client.disconnect();
    }
  }
}
