import { EventEmitter } from 'node:events';
import { unless } from '../../lib/api/api-error.js';
import type { Kind, KubeObject } from '../../lib/api/kind.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { WatchEvent } from '../../lib/client/options.js';
import type { Trial } from './scenario.js';

type Named = Pick<KubeObject, 'metadata'>;
type Test = (now: any, type: WatchEvent<KubeObject>['type'], given: Named) => boolean;

/** Follows what happens to a kind from now on. It is one watch and no polling, to leave the cores to the contender. */
export async function observe(trial: Trial, client: KubeClient, kind: Kind) {
  const latest = new Map<string, WatchEvent<KubeObject>>();
  const changes = new EventEmitter().setMaxListeners(0);
  const ending = new AbortController();
  const { signal } = ending;
  trial.defer(() => ending.abort());

  let { resourceVersion } = (await client.pages(kind, { pageSize: 1 }).next()).value;
  async function follow(): Promise<void> {
    while (!signal.aborted) {
      const watch = client.watch(kind, { resourceVersion, signal }, (event) => {
        resourceVersion = event.object.metadata.resourceVersion;
        latest.set(event.object.metadata.name, event);
        changes.emit(event.object.metadata.name);
      });
      // The server's cache of a new kind can be ahead of our list, or behind it.
      if (
        !(await unless(
          [410, 504],
          watch.then(() => true),
        ))
      )
        resourceVersion = undefined;
    }
  }
  follow().catch((error) => signal.aborted || trial.fail(error));

  /** Resolves once the last event of each object passes the test, which also gets the object as it was given. */
  async function until(objects: Named[], test: Test) {
    for (const given of objects) {
      const { name } = given.metadata;
      const passes = (event = latest.get(name)) => event && test(event.object, event.type, given);
      while (!passes()) await EventEmitter.once(changes, name);
    }
  }

  return {
    until,
    /** Resolves once the status of each object speaks of the generation that it has here. */
    handled: (objects: Named[]) =>
      until(objects, (now, _, given) => now.status?.observedGeneration >= given.metadata.generation!),
  };
}
