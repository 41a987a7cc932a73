import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as builtIn from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import { fileNameOf } from './api.js';
import type { Registration } from './register.js';

/** A kind that is to get webhooks. */
export interface Subject {
  kind: string;
  /** The name to import. */
  type: string;
  /** The path of its files, up to the first dot. */
  stem: string;
  /** The text of its class's file. Absent for a built-in kind. */
  source?: string;
}

const DECLARATION = /(@CustomResource\(\s*\{)([^]*?)(\}\s*\)\s*export\s+class\s+)(\w+)/;
const VERSION = /(?<=\bversion:\s*(['"]))\w+(?=\1)/;

/** A kind that `create api` made, or else a built-in one. */
export async function findSubject(entry: string, kind: string): Promise<Subject> {
  const file = fileNameOf(kind);
  const stem = join(dirname(entry), file, file);
  const source = await readFile(`${stem}.ts`, 'utf8').catch(() => undefined);
  const type = source && DECLARATION.exec(source)?.[4];
  if (type) return { kind, type, stem, source };
  if (Object.hasOwn(builtIn, kind)) return { kind, type: kind, stem };
  throw new InputError(`${kind} is neither built in nor a class in ${stem}.ts. Add it with "kindsmith create api".`);
}

/** A class with a mutator and a validator. */
export function admissionFiles({ type, stem, source }: Subject): [Record<string, string>, Registration] {
  const [className, file] = [`${type}Webhooks`, `${stem}.webhooks.ts`];
  const text = `import { Denied, OnMutate, OnValidate, type AdmissionRequest } from 'kindsmith';
import { ${type} } from '${source ? `./${basename(stem)}.js` : 'kindsmith/kinds'}';

export class ${className} {
  /** Runs first, and changes the object in place. */
  @OnMutate(${type})
  mutate({ metadata }: ${type}, old: ${type} | undefined, request: AdmissionRequest): void {
    if (!old) metadata.annotations = { ...metadata.annotations, 'created-by': request.user.username };
  }

  /** Throws to refuse the write. \`old\` is undefined on a create. */
  @OnValidate(${type})
  validate({ metadata }: ${type}, old?: ${type}): void {
    const creator = old?.metadata.annotations?.['created-by'];
    if (creator && creator !== (metadata.annotations?.['created-by'] ?? creator)) {
      throw new Denied('cannot be changed', { field: 'metadata.annotations[created-by]' });
    }
  }
}
`;
  return [{ [file]: text }, { list: 'webhooks', className, file }];
}

/** Another version of the kind, which starts as a copy, with its converters and their test. */
export function versionFiles(entry: string, subject: Subject, version: string): [Record<string, string>, Registration] {
  const { kind, type, stem, source = '' } = subject;
  const current = VERSION.exec(DECLARATION.exec(source)?.[2] ?? '')?.[0];
  if (!current) throw new InputError(`--spoke needs a class of yours whose @CustomResource spells out its version.`);
  if (current === version) throw new InputError(`${stem}.ts is ${version} already. Give --spoke another version.`);

  const suffix = version.replace(/^v/, 'V');
  const other = type + suffix;
  const declared = new Set(source.match(/(?<=^(?:export\s+)?(?:abstract\s+)?(?:class|enum)\s+)\w+/gm));
  const copy = source
    // Quoted text is matched only to be passed over.
    .replace(/'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\w+/g, (word) => (declared.has(word) ? word + suffix : word))
    .replace(DECLARATION, (_, open: string, options: string, close: string, name: string) => {
      const rest = options.replace(VERSION, version).replace(/\s*\bstorage:\s*true,?/, '');
      return open + (/\bkind:/.test(rest) ? rest : ` kind: '${kind}',${rest}`) + close + name;
    });

  const [name, className, file] = [basename(stem), `${other}Conversion`, `${stem}.${version}.conversion.ts`];
  const halves = source.includes('@Status(') ? 'spec, status' : 'spec';
  const converters = `import { Converts, type Converted } from 'kindsmith';
import { ${type} } from './${name}.js';
import { ${other} } from './${name}.${version}.js';

/** A field that only one version has needs no code here: it survives a write through the other. */
export class ${className} {
  @Converts(${other}, ${type})
  from${suffix}({ ${halves} }: ${other}): Converted<${type}> {
    return { ${halves} };
  }

  @Converts(${type}, ${other})
  to${suffix}({ ${halves} }: ${type}): Converted<${other}> {
    return { ${halves} };
  }
}
`;
  const test = `import { checkRoundTrip } from 'kindsmith/testing';
import operator from '../${basename(entry).replace(/ts$/, 'js')}';

it('converts every ${kind} to ${version} and back', async () => {
  const carried = await checkRoundTrip(operator);
  // The fields that ${version} cannot hold.
  expect(carried['${kind} ${current} to ${version}']).toEqual([]);
});
`;
  const files = { [`${stem}.${version}.ts`]: copy, [file]: converters, [file.replace(/ts$/, 'test.ts')]: test };
  return [files, { list: 'webhooks', className, file }];
}

/** The class's file with `storage: true`, which a kind of several versions needs. */
export function asStorageVersion(source: string): string {
  return source.replace(DECLARATION, (all, open: string, options: string, close: string, name: string) =>
    /\bstorage:/.test(options) ? all : open + options.replace(/,?(\s*)$/, ', storage: true$1') + close + name,
  );
}
