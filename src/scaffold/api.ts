import { basename, dirname, join } from 'node:path';
import { toYaml } from '../files/yaml.js';
import type { Registration } from './register.js';

export interface Api {
  group: string;
  version: string;
  kind: string;
  plural?: string | undefined;
  namespaced: boolean;
}

/** What the files below import or use, which a class of theirs must not hide. */
const TAKEN =
  /^(Context|Controller|CustomResource|Deployment|Desired|Field|IsInt|IsString|Min|OnReconcile|Operator|Owns|PrinterColumn|Resource|Spec|Status|TestCluster)$/;

/** `WebApp` gives `web-app`, and `HTTPRoute` gives `http-route`. */
export function fileNameOf(kind: string): string {
  return kind.replaceAll(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-').toLowerCase();
}

/** A resource, its controller, a test and a sample object, and what the entry must list. */
export function apiFiles(entry: string, api: Api): [Record<string, string>, Registration] {
  const type = TAKEN.test(api.kind) || api.kind in globalThis ? `${api.kind}Resource` : api.kind;
  const file = fileNameOf(api.kind);
  const stem = join(dirname(entry), file, file);
  const sample = {
    apiVersion: `${api.group}/${api.version}`,
    kind: api.kind,
    metadata: { name: `${file}-sample` },
    spec: { image: 'nginx:1.29', replicas: 2 },
  };
  const files = {
    [`${stem}.ts`]: resource(type, api),
    [`${stem}.controller.ts`]: controller(type, file, api),
    [`${stem}.test.ts`]: test(type, file, basename(entry).replace(/ts$/, 'js'), api),
    [join('samples', `${file}.yaml`)]: toYaml(sample),
  };
  return [files, { list: 'controllers', className: `${type}Controller`, file: `${stem}.controller.ts` }];
}

function resource(type: string, { group, version, kind, plural, namespaced }: Api): string {
  const options = Object.entries({
    group,
    version,
    kind: type === kind ? undefined : kind,
    plural,
    scope: namespaced ? undefined : 'Cluster',
  }).flatMap(([name, value]) => (value ? `${name}: '${value}'` : []));
  return `import { IsInt, IsString, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class ${type}Spec {
  @Field({ description: 'Container image to run.' })
  @IsString()
  image!: string;

  @Field({ description: 'Number of pods.' })
  @IsInt()
  @Min(0)
  replicas = 1;
}

export class ${type}Status extends ResourceStatus {
  @PrinterColumn('Available')
  @IsInt()
  readyReplicas?: number;
}

@CustomResource({ ${options.join(', ')} })
export class ${type} extends Resource {
  @Spec() spec!: ${type}Spec;
  @Status() status!: ${type}Status;
}
`;
}

function controller(type: string, file: string, { namespaced }: Api): string {
  return `import { Controller, OnReconcile, Owns, type Context, type Desired } from 'kindsmith';
import { Deployment } from 'kindsmith/kinds';
import { ${type} } from './${file}.js';

@Controller(${type})
export class ${type}Controller {
  @Owns(Deployment)
  deployment({ metadata, spec }: ${type}): Desired<Deployment> {
    const labels = { 'app.kubernetes.io/name': '${file}', 'app.kubernetes.io/instance': metadata.name };
    return {${namespaced ? '' : "\n      metadata: { namespace: 'default' },"}
      spec: {
        replicas: spec.replicas,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: 'app', image: spec.image }] } },
      },
    };
  }

  @OnReconcile()
  report({ status }: ${type}, ctx: Context): void {
    status.readyReplicas = ctx.child(Deployment)?.status?.readyReplicas ?? 0;
  }
}
`;
}

function test(type: string, file: string, entry: string, { namespaced }: Api): string {
  const key = namespaced ? "'web'" : "{ name: 'web', namespace: 'default' }";
  return `import { Deployment } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import operator from '../${entry}';
import { ${type} } from './${file}.js';

describe('${type}', () => {
  let cluster: TestCluster;

  beforeEach(async () => {
    cluster = await TestCluster.start(operator);
    await cluster.apply(${type}, { metadata: { name: 'web' }, spec: { image: 'nginx', replicas: 3 } });
    await cluster.settle();
  });

  afterEach(() => cluster.stop());

  it('runs as many pods as the spec asks for', async () => {
    expect((await cluster.get(Deployment, ${key})).spec?.replicas).toBe(3);
  });

  it('reports how many of them are ready', async () => {
    await cluster.markReady(Deployment, ${key});
    await cluster.settle();
    expect((await cluster.get(${type}, 'web')).status.readyReplicas).toBe(3);
  });
});
`;
}
