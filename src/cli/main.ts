#!/usr/bin/env node
import { Command, Option } from 'commander';
import { exitAfter } from '../operator/exit.js';
import { addClusterFlags, addRunFlags, logLevelOption } from '../operator/flags.js';
import { ownPackage } from './own-package.js';

/** A command's file. Its default export takes the arguments and then the options, and may set `process.exitCode`. */
type Load = () => Promise<{ default: (...args: never[]) => unknown }>;

const program = new Command('kindsmith')
  .description(
    'Kubernetes operators from decorated TypeScript classes.\nAn entry is a file whose default export is an Operator.',
  )
  .version(ownPackage.version)
  // Or --version would never reach `create api`.
  .enablePositionalOptions()
  .addHelpText('after', '\nExample:\n  kindsmith dev src/operator.ts -f samples/web.yaml');

/** Declares a command, whose file is imported only when it runs. */
function command(usage: string, description: string, example: string, load: Load, parent = program): Command {
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExample:\n  kindsmith ${example}`)
    .action(async (...args: unknown[]) => {
      await (await load()).default(...(args as never[]));
    });
}

/** Declares a command that talks to a cluster. */
function clusterCommand(...declaration: Parameters<typeof command>): Command {
  return addClusterFlags(command(...declaration));
}

command('init <folder>', 'start a new project', 'init shop-operator --domain example.com', () => import('./init.js'))
  .requiredOption('--domain <domain>', 'the end of every API group of the project')
  .option('--name <name>', "the operator's name (default: the folder's)");

/** Collects a flag that may be repeated, or hold several names with commas between them. */
const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(',')];

function fileOption(action: string): Option {
  const description = `${action} this file or folder, or - for standard input; may be repeated`;
  return new Option('-f, --file <path>', description).argParser((path, earlier?: string[]) => [
    ...(earlier ?? []),
    path,
  ]);
}

const create = program
  .command('create')
  .description('add to the project in the working folder')
  .addHelpText('after', '\nExample:\n  kindsmith create api --group apps --version v1 --kind WebApp');

command(
  'api',
  'add a kind, with its controller, a test and a sample object',
  'create api --group apps --version v1 --kind WebApp',
  () => import('./create-api.js'),
  create,
)
  .requiredOption('--group <group>', "the API group, to which the project's domain is added")
  .requiredOption('--version <version>', 'the API version, such as v1alpha1')
  .requiredOption('--kind <kind>', 'the kind, such as WebApp')
  .option('--plural <plural>', 'the name in URLs and in kubectl (default: the English plural)')
  .option('--cluster-scoped', 'its objects have no namespace')
  .option('--entry <file>', 'the entry in which to list it', 'src/operator.ts');

command(
  'webhook',
  'add a mutator and a validator for a kind or, with --spoke, another version and its converters',
  'create webhook --kind WebApp',
  () => import('./create-webhook.js'),
  create,
)
  .requiredOption('--kind <kind>', 'a kind of the project, or a built-in one such as Pod')
  .option('--spoke <version>', 'the version to add, which converts to and from the stored one')
  .option('--entry <file>', 'the entry in which to list it', 'src/operator.ts');

command(
  'dev <entry>',
  'run on a local control plane, show the objects as a tree, and reload on save',
  'dev src/operator.ts -f samples',
  () => import('./dev.js'),
)
  .addOption(fileOption('apply the objects of'))
  .option('--once', 'print the settled objects and exit, with 1 if one was refused or its pass failed')
  .addOption(new Option('-o, --output <format>', 'how --once prints').choices(['tree', 'yaml']).default('tree'))
  .option('--in-memory', 'use the in-memory API, which starts at once but is out of reach of kubectl')
  .addOption(logLevelOption());

addRunFlags(
  command(
    'run <entry>',
    "publish the CRDs and reconcile, in the kubeconfig's or the pod's cluster",
    'run src/operator.ts --kubeconfig ~/.kube/staging',
    () => import('./run.js'),
  ),
);

command(
  'build <entry>',
  'bundle the operator into one file for plain node, which takes the flags of run',
  'build src/operator.ts --out dist/operator.js',
  () => import('./build.js'),
).requiredOption('--out <file>', 'the file to write');

command('crds <entry>', 'print the CRDs as YAML', 'crds src/operator.ts > crds.yaml', () => import('./crds.js'));

command(
  'docs <entry>',
  'print the reference of the kinds as Markdown',
  'docs src/operator.ts > api.md',
  () => import('./docs.js'),
);

command(
  'import <file>',
  'turn CRD YAML into decorated classes, with an index.ts that is an entry',
  'import config/crd/bases/webapps.yaml --out src/api',
  () => import('./import.js'),
)
  .requiredOption('--out <dir>', 'the folder to write')
  .option('--external', "mark the kinds as someone else's, so that they are never published")
  .option('--force', 'overwrite existing files');

clusterCommand(
  'check <entry>',
  'list the breaking changes to the CRDs; exits 1 if there are any',
  'check src/operator.ts --against crds.yaml',
  () => import('./check.js'),
).option('--against <file>', 'the former CRDs, or - for standard input (default: those in the cluster)');

clusterCommand(
  'plan <entry>',
  'show the children that this code would create, change or delete; exits 1 if there are any, and 2 on an error',
  'plan src/operator.ts --context production',
  () => import('./plan.js'),
)
  .addOption(fileOption('plan for the objects of'))
  .option('--live', 'with --file: as if they were applied to the cluster (implied by --kubeconfig and --context)')
  .option('--namespace <name>', 'as for run; repeat it for several (default: everywhere)', names)
  .option('--selector <labels>', 'as for run')
  .option('--json', 'print JSON instead of a diff')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));

clusterCommand(
  'replace-crds <entry>',
  "make the cluster's CRDs exactly this build's, removing the fields and versions that boot keeps",
  'replace-crds src/operator.ts',
  () => import('./replace-crds.js'),
).option('--force', 'go on even if stored objects lose values or become invalid');

clusterCommand(
  'migrate <entry>',
  'store every object in the storage version, so that older versions can be removed',
  'migrate src/operator.ts',
  () => import('./migrate.js'),
);

command(
  'manifests <entry>',
  'print or write everything needed to deploy the operator',
  'manifests src/operator.ts --image example.com/shop:1.2.0 | kubectl apply --server-side -f -',
  () => import('./manifests.js'),
)
  .requiredOption('--image <image>', "the operator's image")
  .addOption(new Option('--format <format>').choices(['yaml', 'kustomize', 'helm', 'olm']).default('yaml'))
  .option('--out <dir>', 'the folder to write (default, for yaml only: standard output)')
  .option('--force', 'overwrite existing files')
  .option('--namespace <name>', "where it is installed (default: the operator's name and -system)")
  .option('--watch-namespace <name>', 'handle only this namespace, under a Role; repeat it for several', names)
  .option('--cert-manager', "let cert-manager make the webhooks' certificate")
  .option('--service-monitor', 'add a ServiceMonitor for the Prometheus Operator')
  .option('--no-publish-crds', 'give the operator no right to write its CRDs')
  .option('--version <version>', "of the chart or the bundle (default: the image's tag if it is one, or 0.1.0)")
  .option('--examples <file>', 'objects for an OLM bundle to offer as examples');

clusterCommand(
  'release <entry>',
  "remove the operator's finalizers, without their clean-up, once the operator is gone",
  'release src/operator.ts --dry-run',
  () => import('./release.js'),
)
  .option('--namespace <name>', 'only in this namespace; repeat it for several (default: everywhere)', names)
  .option('--dry-run', 'only list the objects')
  .option('--force', 'go on even if the operator still holds its Lease');

// A reader that has had enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

await exitAfter(program.parseAsync());
