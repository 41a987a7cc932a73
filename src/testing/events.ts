import type { Kind, ObjectKey } from '../../lib/api/kind.js';
import { EventsV1Event } from '../../lib/api/kinds.js';
import type { Simulation } from './simulation.js';

/** An Event, with the object that it is about. */
export interface RecordedEvent {
  type: string;
  reason: string;
  message: string;
  /** How often it happened. */
  count: number;
  kind: string;
  namespace: string | undefined;
  name: string;
}

export async function eventsOf(simulation: Simulation, kind?: Kind, key?: ObjectKey): Promise<RecordedEvent[]> {
  const { name, namespace = 'default' } = typeof key === 'object' ? key : { name: key };
  const stored = await simulation.client.list(EventsV1Event);
  const byName = new Map(stored.map((event) => [event.metadata.name, event]));
  // By the journal's order, since virtual time gives many Events the same instant.
  return [...simulation.journal.eventNames].flatMap((eventName) => {
    const { type = '', reason = '', note = '', series, regarding: about } = byName.get(eventName) ?? {};
    if (!about || (kind && about.kind !== kind.kind)) return [];
    if (name !== undefined && (about.name !== name || (about.namespace ?? namespace) !== namespace)) return [];
    const subject = { kind: about.kind ?? '', namespace: about.namespace, name: about.name ?? '' };
    return { type, reason, message: note, count: series?.count ?? 1, ...subject };
  });
}
