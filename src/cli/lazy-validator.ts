import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Namespace } from './module-runner.js';

const require = createRequire(import.meta.url);
const GROUPS = ['typechecker', 'common', 'number', 'string', 'array', 'object', 'date'];

/**
 * class-validator, with each decorator loaded from its own file on first use. Its index loads every check that there
 * is, with the phone numbers of all countries, which takes as long as all the rest of a command.
 */
export function lazyValidator(): Namespace {
  const index = require.resolve('class-validator');
  const whole = (): Namespace => ({ default: require(index), ...require(index) });
  return new Proxy<Namespace>(
    {},
    {
      get(loaded, name) {
        // A promise asks whatever it resolves to for `then`.
        if (typeof name !== 'string' || name === 'then') return undefined;
        if (name in loaded) return loaded[name];
        const file = GROUPS.map((group) => join(dirname(index), 'decorator', group, `${name}.js`)).find(existsSync);
        return (loaded[name] = (file && require(file)[name]) ?? whole()[name]);
      },
      ownKeys: (loaded) => Reflect.ownKeys(Object.assign(loaded, whole())),
    },
  );
}
