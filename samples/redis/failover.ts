import { findCondition, Waiting, type Context } from 'kindsmith';
import { Secret, type Pod } from 'kindsmith/kinds';
import { injectable } from 'tsyringe';
import { RedisAdmin, type Replication, type Server } from './redis-admin.js';
import type { Redis } from './redis.js';

type Member = Replication & { name: string; server: Server };

/** Keeps one primary, which the others follow. Replication is asynchronous, so a failover can lose the last writes. */
@injectable()
export class Failover {
  constructor(private readonly admin: RedisAdmin) {}

  async run(redis: Redis, pods: Pod[], ctx: Context): Promise<void> {
    const { status } = redis;
    const members = await this.inspect(redis, pods, ctx);
    const known = (status.primary ??= `${redis.metadata.name}-0`);
    const primary = choose(known, members, pods);
    status.primary = primary.name;
    if (primary.name !== known) ctx.event('Warning', 'Failover', `${primary.name} takes over from ${known}.`);
    // Stored first, so that an operator that dies here does not promote a second one.
    await ctx.saveStatus();
    if (primary.follows) await this.admin.follow(primary.server, undefined);
    const astray = members.filter((member) => member !== primary && member.follows !== primary.server.host);
    await Promise.all(astray.map(({ server }) => this.admin.follow(server, primary.server.host)));
  }

  /** The servers that answer. */
  private async inspect({ spec: { port } }: Redis, pods: Pod[], ctx: Context): Promise<Member[]> {
    const password = Buffer.from(ctx.child(Secret)?.data?.password ?? '', 'base64').toString();
    const answers = pods.map(async ({ metadata: { name }, status }) => {
      if (!status?.podIP) return [];
      const server = { host: status.podIP, port, password };
      const state = await this.admin.inspect(server);
      return state ? [{ ...state, name, server }] : [];
    });
    return (await Promise.all(answers)).flat();
  }
}

function choose(known: string, members: Member[], pods: Pod[]): Member {
  const current = members.find(({ name }) => name === known);
  if (current && !current.follows) return current;
  const pod = pods.find(({ metadata }) => metadata.name === known);
  // If the kubelet still reaches it, then it is we who are cut off.
  const cutOff = !current && pod && findCondition(pod, 'Ready')?.status === 'True';
  // A server that has never synchronised may be empty, and all the others would copy that.
  const candidates = members.filter((member) => member === current || (member.offset > 0 && member.follows));
  const [best] = candidates.sort((a, b) => b.offset - a.offset || Number(b === current) - Number(a === current));
  if (!best || cutOff) throw new Waiting('NoPrimary', `Waiting for ${known} to answer.`, { retryAfter: '2s' });
  return best;
}
