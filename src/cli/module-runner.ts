import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import type * as Oxc from '@oxc-node/core';
import { InputError, messageOf } from '../../lib/input-error.js';
import { resolverFor, shown, type Resolve } from './resolver.js';

export type Namespace = Record<string, unknown>;

const require = createRequire(import.meta.url);
const oxc = require('@oxc-node/core') as typeof Oxc;
const TYPESCRIPT = /\.[cm]?tsx?$/;

/**
 * Compiles and runs a user's modules, as ES modules whatever their package.json says. Node's loader hooks would start a
 * thread and send every import of the process through it, and could never run a file a second time.
 */
export class ModuleRunner {
  private readonly modules = new Map<string, Namespace>();
  private readonly resolve: Resolve;

  /** `provided` may answer an import in place of the project. `onFile` hears of each file before it is read. */
  constructor(
    private readonly tsconfig: string,
    private readonly provided: (specifier: string) => Promise<object> | undefined,
    private readonly onFile?: (path: string) => void,
  ) {
    this.resolve = resolverFor(tsconfig);
    oxc.setTsconfigPath(tsconfig);
  }

  async run(path: string): Promise<Namespace> {
    // A module that is still running is part of a cycle, whose importer gets the exports that exist so far.
    const known = this.modules.get(path);
    if (known) return known;
    this.onFile?.(path);
    if (path.endsWith('.json')) return withDefault(JSON.parse(readFileSync(path, 'utf8').trim()));
    const { code, esm } = this.compile(path);
    if (!esm && !TYPESCRIPT.test(path)) {
      delete require.cache[path];
      return withDefault(require(path));
    }

    const exports: Namespace = Object.create(null);
    this.modules.set(path, exports);
    const load = (specifier: string): Promise<object> => this.import(specifier, path);
    const module = { exports };
    const scope = {
      __vite_ssr_exports__: exports,
      __vite_ssr_import__: load,
      __vite_ssr_dynamic_import__: load,
      __vite_ssr_exportAll__: (source: Namespace) => exportAll(source, exports),
      __vite_ssr_import_meta__: { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) },
      __filename: path,
      __dirname: dirname(path),
      require: createRequire(path),
      module,
      exports,
    };
    // All on the first line, since the compiler keeps each statement on its own line, and so stack traces are right.
    const wrapped = `(${Object.keys(scope).join()}) => (async () => { 'use strict'; ${code}\n})()`;
    await runInThisContext(wrapped, { filename: path })(...Object.values(scope));
    if (module.exports !== exports) Object.assign(exports, withDefault(module.exports));
    return exports;
  }

  private async import(specifier: string, importer: string): Promise<object> {
    if (isBuiltin(specifier)) return import(specifier);
    if (specifier.startsWith('@oxc-node/core/helpers/')) return withDefault(require(specifier));
    const provided = this.provided(specifier);
    if (provided) return provided;

    const path = this.resolve(specifier, importer);
    if (specifier.startsWith('.') || TYPESCRIPT.test(path) || path.endsWith('.json')) return this.run(path);
    const namespace = (await import(pathToFileURL(path).href)) as { default?: Namespace };
    // Node sees only some of the names that a CommonJS package exports, and a CommonJS project expects them all.
    return namespace.default?.__esModule ? withDefault(namespace.default) : { ...namespace.default, ...namespace };
  }

  private compile(path: string): Oxc.ModuleRunnerOutput {
    try {
      return oxc.transformModuleRunner(path, readFileSync(path));
    } catch (error) {
      const report = messageOf(error);
      if (report.includes('experimentalDecorators')) {
        const fix = 'Set "experimentalDecorators" and "emitDecoratorMetadata" to true';
        throw new InputError(
          `${shown(path)}: standard decorators are not supported. ${fix} in ${shown(this.tsconfig)}.`,
        );
      }
      const [, problem, position] = /^ +[x×] (.+)[^]*?\[.+?(:\d+:\d+)\]/m.exec(report) ?? [];
      throw new InputError(problem ? `${shown(path)}${position}: ${problem}` : report.replaceAll(/\s+/g, ' '));
    }
  }
}

/** A CommonJS or JSON value, as an import sees it. */
export function withDefault(value: unknown): Namespace {
  const exported = value as Namespace | undefined;
  return exported?.__esModule ? exported : { ...exported, default: value };
}

function exportAll(source: Namespace, target: Namespace): void {
  for (const name of Object.keys(source)) {
    if (name === 'default' || name in target) continue;
    Object.defineProperty(target, name, { enumerable: true, configurable: true, get: () => source[name] });
  }
}
