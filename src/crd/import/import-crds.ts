import type { CustomResourceDefinition } from '../../../lib/api/kinds.js';
import { importLine, kindSource } from './kind-source.js';
import { Code, literal } from './literal.js';
import { kebabCase, Namespace, pascalCase } from './names.js';
import { readCrd } from './read-crd.js';

export interface Imported {
  /** The text of each module by its file name: one a kind, and `index.ts`. */
  readonly files: Record<string, string>;
  /** The schema keywords that were left out, because the API server ignores them too. */
  readonly dropped: readonly string[];
}

/** Decorated classes that give the same CRDs back. */
export function importCrds(crds: readonly CustomResourceDefinition[], { external = false } = {}): Imported {
  const dropped = new Set<string>();
  const fileNames = new Namespace(['index']);
  const exported = new Namespace();
  const files: Record<string, string> = {};
  const resources: Code[] = [];
  let imports = '';
  for (const crd of crds) {
    const { group, names } = crd.spec;
    const { source, resources: classes } = kindSource(names.kind, readCrd(crd, external, dropped));
    const file = fileNames.claim(kebabCase(names.kind), kebabCase(`${names.kind}-${group}`));
    const bindings = classes.map((name) => {
      const alias = exported.claim(name, pascalCase(group.split('.')[0] ?? '') + name);
      resources.push(new Code(alias));
      return alias === name ? name : `${name} as ${alias}`;
    });
    files[`${file}.ts`] = source;
    imports += importLine(bindings, `./${file}.js`);
  }

  const name = kebabCase(crds[0]?.spec.names.kind.slice(0, 20) ?? 'operator');
  files['index.ts'] = `import { Operator } from 'kindsmith';
${imports}
export { ${resources.map(({ text }) => text).join(', ')} };

export default new Operator(${literal({ name, controllers: [], resources }, '', 30)});
`;
  return { files, dropped: [...dropped] };
}
