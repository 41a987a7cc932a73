import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { create } from 'tar';
import { ownFolder, ownPackage } from '../cli/own-package.js';

const ENTRY = 'src/operator.ts';

/** The package is in no registry, so a project carries its own copy, where a clone and a Docker build find it too. */
export const VENDORED = `vendor/kindsmith-${ownPackage.version}.tgz`;

/** Packs the copy of Kindsmith that is running, as `npm pack` would. */
export async function packInto(project: string): Promise<void> {
  await mkdir(join(project, 'vendor'), { recursive: true });
  const options = { file: join(project, VENDORED), cwd: ownFolder, prefix: 'package', gzip: true, portable: true };
  await create(options, ['package.json', 'LICENSE', ...ownPackage.files]);
}

/** The text files of a new project. */
export function projectFiles(name: string, domain: string): Record<string, string> {
  return {
    'package.json': json(manifest(name, domain)),
    'tsconfig.json': json({
      compilerOptions: {
        target: 'es2026',
        module: 'nodenext',
        types: ['node', 'jest'],
        strict: true,
        isolatedModules: true,
        experimentalDecorators: true,
        emitDecoratorMetadata: true,
        skipLibCheck: true,
        noEmit: true,
      },
      include: ['src'],
    }),
    'jest.config.js': JEST_CONFIG,
    Dockerfile: DOCKERFILE,
    '.dockerignore': 'node_modules\ndist\n.git\n',
    '.gitignore': 'node_modules/\ndist/\n',
    'README.md': readme(name),
    'samples/.gitkeep': '',
    [ENTRY]: `import { Operator } from 'kindsmith';

export default new Operator({
  name: '${name}',
  controllers: [],
});
`,
  };
}

function manifest(name: string, domain: string): object {
  const ours = { ...ownPackage.dependencies, ...ownPackage.devDependencies };
  const tools = ['@swc/core', '@swc/jest', '@types/jest', '@types/node', 'jest', 'reflect-metadata', 'typescript'];
  return {
    name,
    version: '0.1.0',
    private: true,
    type: 'module',
    engines: ownPackage.engines,
    scripts: {
      dev: `kindsmith dev ${ENTRY} -f samples`,
      test: 'node --experimental-vm-modules --disable-warning=ExperimentalWarning node_modules/jest/bin/jest.js --passWithNoTests',
      typecheck: 'tsc',
      build: `kindsmith build ${ENTRY} --out dist/operator.js`,
    },
    kindsmith: { domain },
    dependencies: { ...ownPackage.peerDependencies, kindsmith: `file:${VENDORED}` },
    devDependencies: Object.fromEntries(tools.map((tool) => [tool, ours[tool]])),
  };
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const JEST_CONFIG = String.raw`const jsc = { parser: { syntax: 'typescript', decorators: true }, transform: { decoratorMetadata: true }, target: 'esnext' };

export default {
  roots: ['<rootDir>/src'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // jest runs CommonJS modules first, whatever the order of imports, and tsyringe needs this one before it.
  setupFiles: ['reflect-metadata'],
  // Tests with { backend: 'real' } share one control plane, which starts when the first of them needs it.
  globalSetup: 'kindsmith/testing/global-setup',
  testTimeout: 60_000,
};
`;

const DOCKERFILE = `FROM node:26-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
COPY vendor vendor
RUN npm ci --omit=dev
COPY . .
RUN npm run build

FROM node:26-slim
COPY --from=build /build/dist/operator.js /operator.js
USER 65532:65532
ENTRYPOINT ["node", "/operator.js"]
`;

function readme(name: string): string {
  return `# ${name}

A Kubernetes operator, made with Kindsmith. Commit \`vendor/\`: it holds the copy of Kindsmith that this project uses.

\`\`\`sh
npm install
npx kindsmith create api --group apps --version v1 --kind WebApp
npm test
npm run dev  # runs it on a local control plane, with the objects in samples/
\`\`\`

To deploy it:

\`\`\`sh
docker build --tag IMAGE . && docker push IMAGE
npx kindsmith manifests ${ENTRY} --image IMAGE | kubectl apply --server-side -f -
\`\`\`
`;
}
