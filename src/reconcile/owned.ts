import type { AnyObject } from '../../lib/api/kind.js';
import type { OwnsModel } from '../model/types.js';
import { desiredChild, identityOf, type DesiredChild } from './desired.js';
import { ANNOTATIONS } from './marks.js';
import type { Pass } from './pass.js';
import { isReady } from './readiness.js';

/** How the children stand after the `@Owns` methods have run. */
export interface Children {
  /** Whatever was thrown, by a method or while writing its children. */
  readonly problems: unknown[];
  /** Such as `Deployment web`. */
  readonly unready: string[];
}

/** Runs the `@Owns` methods, each as soon as those that it waits for are ready, and prunes what they no longer return. */
export async function reconcileChildren(pass: Pass): Promise<Children> {
  const round = new Round(pass);
  const readiness = new Map<string, Promise<boolean>>();
  for (const owns of pass.model.owns) {
    if (owns.method === undefined) continue;
    const earlier = owns.after.map((name) => readiness.get(name)!);
    const run = (): Promise<boolean> => round.run(owns, owns.method!);
    readiness.set(
      owns.method,
      earlier.length === 0 ? run() : Promise.all(earlier).then((all) => !all.includes(false) && run()),
    );
  }
  await Promise.all(readiness.values());
  // Only now, since a child can move from one method to another.
  await round.prune();
  round.unready.sort();
  return round;
}

class Round implements Children {
  readonly problems: unknown[] = [];
  readonly unready: string[] = [];
  /** By child: the method that returned it. */
  private readonly claims = new Map<string, string>();
  /** The methods whose children are all in place. */
  private readonly complete: OwnsModel[] = [];

  constructor(private readonly pass: Pass) {}

  /** Gives whether all of the method's children are ready. */
  async run(owns: OwnsModel, method: string): Promise<boolean> {
    const { pass } = this;
    if (owns.optional && !pass.family.informerOf(owns.kind)?.served) return true;
    let children: DesiredChild[];
    try {
      children = this.claim(owns, method, await pass.call(method));
    } catch (error) {
      this.problems.push(error);
      return false;
    }
    const states = await Promise.all(children.map((child) => this.ensure(child)));
    if (!states.includes('failed')) this.complete.push(owns);
    return states.every((state) => state === 'ready');
  }

  async prune(): Promise<void> {
    const { pass } = this;
    const removals = this.complete.flatMap(({ kind, method, prune }) =>
      (prune ? pass.family.keys(kind) : [])
        .filter((key) => !this.claims.has(identityOf(kind, key)))
        .map((key) => pass.family.get(kind, key))
        .filter(
          (live): live is AnyObject =>
            live?.metadata.annotations?.[ANNOTATIONS.method] === method && !live?.metadata.deletionTimestamp,
        )
        .map((live) => pass.writer.remove(pass, kind, live).catch((error: unknown) => void this.problems.push(error))),
    );
    await Promise.all(removals);
  }

  private claim(owns: OwnsModel, method: string, returned: unknown): DesiredChild[] {
    const where = `${this.pass.model.type.name}.${method}`;
    if (returned === undefined)
      throw new Error(`${where} returned undefined. Return null to have no ${owns.kind.kind}.`);
    return (returned === null ? [] : Array.isArray(returned) ? returned : [returned]).map((one: unknown) => {
      if (typeof one === 'object') this.pass.secrets.track(owns.kind, one ?? undefined);
      const child = desiredChild(one, owns, this.pass.owner);
      const rival = this.claims.get(child.id);
      if (rival)
        throw new Error(
          `${where} returned ${owns.kind.kind} ${child.key}, and so did ${rival}. Give each its own name.`,
        );
      this.claims.set(child.id, method);
      return child;
    });
  }

  private async ensure(child: DesiredChild): Promise<'ready' | 'unready' | 'failed'> {
    const { pass } = this;
    const { kind, ready } = child.owns;
    try {
      const live = await pass.writer.ensure(pass, child);
      if (ready ? ready(live) : isReady(live, child.owns.reportsReady)) return 'ready';
      this.unready.push(`${kind.kind} ${child.object.metadata.name}`);
      return 'unready';
    } catch (error) {
      this.problems.push(error);
      return 'failed';
    }
  }
}
