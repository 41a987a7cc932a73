import { kindOf, type Kind, type KindRef } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import { WIRING, type WiringRecord } from '../decorators/controller.js';

type Named<D> = Extract<WiringRecord, { decorator: D }>;

/** A class's uses of one decorator, inherited ones first. On a method, a subclass's use replaces the inherited one. */
export function wiringOf<D extends WiringRecord['decorator']>(type: object | null, decorator: D): Named<D>[] {
  if (typeof type !== 'function') return [];
  const all = (Reflect.getOwnMetadata(WIRING, type) ?? []) as WiringRecord[];
  const own = all.filter((record): record is Named<D> => record.decorator === decorator);
  const inherited = wiringOf(Object.getPrototypeOf(type) as object | null, decorator);
  return [...inherited.filter(({ method }) => !method || !own.some((record) => record.method === method)), ...own];
}

/** Reads one record, and puts its class and method in front of any complaint. */
export function reading<T>(type: { name: string }, record: WiringRecord, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${type.name}${record.method ? `.${record.method}` : ''}: ${error.message}`);
  }
}

export function kindIn({ decorator, kind }: { decorator: string; kind: KindRef | undefined }): Kind {
  if (kind !== undefined) return kindOf(kind);
  throw new InputError(`the kind in @${decorator} is undefined. Check its import, and for an import cycle.`);
}

/** An option that is misspelt would otherwise do nothing, silently. */
export function checkOptions({ decorator, options }: { decorator: string; options: object }, known: string[]): void {
  const unknown = Object.keys(options).find((option) => !known.includes(option));
  if (unknown) throw new InputError(`@${decorator} takes no option '${unknown}' here. It takes ${known.join(', ')}.`);
}
