import { isBuiltin } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { rolldown, type Plugin } from 'rolldown';
import { InputError, messageOf } from '../../lib/input-error.js';
import { entryFiles } from '../cli/entry-files.js';
import { ownFolder, ownPackage } from '../cli/own-package.js';
import { deferredLibraries } from './deferred.js';
import { POSTLUDE, PRELUDE } from './prelude.js';

const MAIN = '\0main';
const BUILTIN = '\0builtin:';
const OWN_CODE = join(ownFolder, 'dist');
const OWN_IMPORTS = new RegExp(
  `^(${['kindsmith', 'reflect-metadata', ...Object.keys(ownPackage.peerDependencies)].join('|')})(/|$)`,
);

/** An operator and all that it imports, as the text of one file that plain `node` runs. */
export async function bundle(path: string, warn: (message: string) => void): Promise<string> {
  const { entry, tsconfig } = entryFiles(path);
  const build = await rolldown({
    input: MAIN,
    platform: 'node',
    tsconfig,
    plugins: [mainModule(entry), builtins, ownCopies, deferredLibraries, unmappedLibraries],
    experimental: { importDefer: true },
    // Otherwise V8 compiles every module at start-up, also those that never run.
    optimization: { pifeForModuleWrappers: false },
    treeshake: { moduleSideEffects: [{ test: /@kubernetes[\\/]client-node[\\/]/, sideEffects: false }] },
    transform: {
      target: 'node26',
      define: { 'import.meta.url': '__url', 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
    },
    onLog(_level, { code, id, exporter }) {
      // Libraries try optional packages in this way, so it is no error.
      if (code === 'UNRESOLVED_IMPORT')
        warn(`${id} asks for '${exporter}', which is not installed and so is left out.`);
    },
  });
  try {
    const { output } = await build.generate({
      dir: '.',
      format: 'esm',
      codeSplitting: false,
      polyfillRequire: false,
      keepNames: true,
      // V8 keeps the source in memory, and one other character would double its size.
      charset: 'ascii',
      comments: { legal: true, annotation: false, jsdoc: false },
      sourcemap: 'inline',
      sourcemapExcludeSources: true,
      postBanner: PRELUDE,
      postFooter: POSTLUDE,
    });
    // rolldown ends a module without exports in this way, but here that is inside a function.
    return output[0].code.replace(`export {};\n\n${POSTLUDE}`, `\n\n${POSTLUDE}`);
  } catch (error) {
    const first = (error as { errors?: unknown[] }).errors?.[0] ?? error;
    throw new InputError(`Cannot bundle ${path}: ${stripVTControlCharacters(messageOf(first)).split('\n')[0]}`);
  } finally {
    await build.close();
  }
}

function mainModule(entry: string): Plugin {
  const code = `import 'reflect-metadata'; import operator from ${JSON.stringify(entry)}; await operator.run();`;
  return {
    name: 'main',
    resolveId: { filter: { id: /^\0main$/ }, handler: (id) => id },
    load: { filter: { id: /^\0main$/ }, handler: () => code },
  };
}

/** Turns Node's modules into calls, so that the bundle has no `import` statement and loads each only when it is used. */
const builtins: Plugin = {
  name: 'builtins',
  resolveId(id, importer) {
    if (!isBuiltin(id)) return null;
    // rolldown's helpers must come first in the file, so they can depend on no module. Theirs is unused, and is dropped.
    if (importer?.startsWith('\0rolldown')) return { id, external: true, moduleSideEffects: false };
    return { id: BUILTIN + id.replace(/^(node:)?/, 'node:'), moduleSideEffects: false };
  },
  load: {
    filter: { id: /^\0builtin:/ },
    handler: (id) => `module.exports = process.getBuiltinModule('${id.slice(BUILTIN.length)}');`,
  },
};

/** The same copies as the entry gets from every other command. */
const ownCopies: Plugin = {
  name: 'own-copies',
  resolveId: {
    filter: { id: OWN_IMPORTS },
    handler(id) {
      if (id.startsWith('kindsmith')) return fileURLToPath(import.meta.resolve(id));
      // Only the ES modules of these two can be tree-shaken. Deep imports follow, or there would be two sets of records.
      const shakable = id.replace(/^(class-validator|class-transformer)(\/cjs|$)/, '$1/esm2015');
      return this.resolve(shakable, join(OWN_CODE, 'index.js'));
    },
  },
};

/** Their positions would make the source map ten times as large, and tell the user little. */
const unmappedLibraries: Plugin = {
  name: 'unmapped-libraries',
  transform: {
    filter: { id: /[\\/]node_modules[\\/].*js$/ },
    handler: (code, id) => (dirname(id).startsWith(OWN_CODE + sep) ? null : { code, map: { mappings: '' } }),
  },
};
