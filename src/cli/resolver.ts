import { createRequire } from 'node:module';
import { dirname, relative } from 'node:path';
import type * as OxcResolver from 'oxc-resolver';
import { InputError } from '../../lib/input-error.js';

const { ResolverFactory } = createRequire(import.meta.url)('oxc-resolver') as typeof OxcResolver;

/** Gives the real path of the file that an import names. */
export type Resolve = (specifier: string, importer: string) => string;

/** Finds imports as TypeScript does. It remembers what is on disk, so each load needs a new one. */
export function resolverFor(tsconfig: string): Resolve {
  const resolver = new ResolverFactory({
    tsconfig: { configFile: tsconfig },
    conditionNames: ['node', 'import'],
    extensions: ['.ts', '.tsx', '.js', '.json'],
    extensionAlias: { '.js': ['.ts', '.tsx', '.js'], '.mjs': ['.mts', '.mjs'], '.cjs': ['.cts', '.cjs'] },
  });
  // The compiler would only warn, and go on without it.
  const { error } = resolver.sync(dirname(tsconfig), tsconfig);
  if (error) {
    const [, file = tsconfig, problem = error] = /path: "(.*?)", message: "(.*)"/.exec(error) ?? [];
    throw new InputError(`${shown(file)}: ${problem}. Mend the JSON there.`);
  }

  return (specifier, importer) => {
    const { path } = resolver.sync(dirname(importer), specifier);
    if (path) return path;
    const fix = specifier.startsWith('.') ? 'Correct the path.' : 'Install it with npm, or correct the name.';
    throw new InputError(`${shown(importer)}: cannot find '${specifier}'. ${fix}`);
  };
}

/** A path as the user would type it. */
export function shown(path: string): string {
  const near = relative('', path);
  return near.startsWith('..') ? path : near;
}
