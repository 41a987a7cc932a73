import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { InputError } from '../../lib/input-error.js';
import { partsOf, type Installation } from '../deploy/installation.js';
import { kustomizeFiles } from '../deploy/kustomize.js';
import { writeFiles } from '../files/write-files.js';
import { toYaml } from '../files/yaml.js';
import type { OperatorModel } from '../model/types.js';
import { checkConversions } from '../model/webhooks.js';
import { loadEntry } from './load-entry.js';

const SEMVER = /^(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-[a-z\d]+(?:[-.][a-z\d]+)*)?$/;

interface Flags {
  image: string;
  format: 'yaml' | 'kustomize' | 'helm' | 'olm';
  namespace?: string;
  watchNamespace?: string[];
  certManager?: boolean;
  serviceMonitor?: boolean;
  publishCrds: boolean;
  version?: string;
  examples?: string;
  out?: string;
  force?: boolean;
}

export default async function manifests(entry: string, flags: Flags): Promise<void> {
  checkFlags(flags);
  const { model } = await loadEntry(entry);
  checkConversions(model.crds, model.webhooks);
  const { image, publishCrds, certManager = false, serviceMonitor = false, out } = flags;
  const namespace = flags.namespace ?? `${model.name}-system`;
  const watchNamespaces = [...new Set(flags.watchNamespace)];
  const installation = { image, namespace, watchNamespaces, certManager, serviceMonitor, publishCrds };
  const files = await filesOf(model, installation, flags);
  if (out === undefined) return void process.stdout.write(Object.values(files).join(''));
  await writeFiles(out, files, { overwrite: flags.force });
  console.error(`Wrote ${Object.keys(files).length === 1 ? join(out, 'install.yaml') : out}.`);
  for (const file of await leftOvers(out, Object.keys(files))) {
    console.error(`warning: ${join(out, file)} is not from this run, and would be installed too.`);
  }
}

async function filesOf(
  model: OperatorModel,
  installation: Installation,
  flags: Flags,
): Promise<Record<string, string>> {
  const tag = /:v?([^:/@]+)(?:@|$)/.exec(flags.image)?.[1] ?? '';
  const version = flags.version ?? (SEMVER.test(tag) ? tag : '0.1.0');
  switch (flags.format) {
    case 'yaml':
      return { 'install.yaml': toYaml(...Object.values(partsOf(model, installation)).flat()) };
    case 'kustomize':
      return kustomizeFiles(model, installation);
    case 'helm':
      return (await import('../deploy/helm.js')).helmFiles(model, installation, version);
    case 'olm': {
      const [{ olmFiles }, { readObjects }] = await Promise.all([
        import('../deploy/olm.js'),
        import('../files/read-objects.js'),
      ]);
      const objects = flags.examples === undefined ? [] : await readObjects(flags.examples);
      const kinds = model.crds.flatMap(({ versions }) => versions.map(({ kind }) => `${kind.apiVersion} ${kind.kind}`));
      // A console shows them to everyone, so a Secret that stands beside them in the file is left out.
      const examples = objects.filter(({ apiVersion, kind }) => kinds.includes(`${apiVersion} ${kind}`));
      for (const { resource, scope } of model.permissions) {
        if (typeof scope !== 'object') continue;
        console.error(
          `warning: OLM grants the rule for ${resource} in every namespace, not only in ${scope.namespace}.`,
        );
      }
      return olmFiles(model, { ...installation, version, examples });
    }
  }
}

function checkFlags({ image, namespace, watchNamespace, format, out, version, certManager, examples }: Flags): void {
  if (!/^[a-zA-Z\d][\w.:/@+-]*$/.test(image)) {
    throw new InputError(`--image: ${JSON.stringify(image)} is not an image. Write it as example.com/shop:1.2.0.`);
  }
  for (const [flag, names] of Object.entries({
    '--namespace': [namespace],
    '--watch-namespace': watchNamespace ?? [],
  })) {
    const bad = names.find((name) => name !== undefined && !/^[a-z\d](?:[-a-z\d]{0,61}[a-z\d])?$/.test(name));
    if (bad === undefined) continue;
    const rule = 'Use up to 63 lower-case letters, digits and inner dashes.';
    throw new InputError(`${flag}: ${JSON.stringify(bad)} cannot be a namespace. ${rule}`);
  }
  if (version !== undefined && !SEMVER.test(version)) {
    throw new InputError(`--version: ${JSON.stringify(version)} is not a version such as 1.2.0 or 1.2.0-rc.1.`);
  }
  if (format !== 'yaml' && !out) throw new InputError(`--format ${format} writes a folder. Name it with --out.`);
  if (format === 'olm' && (watchNamespace || certManager)) {
    const flag = certManager ? '--cert-manager' : '--watch-namespace';
    throw new InputError(
      `${flag}: OLM chooses the namespaces and makes the certificate by itself. Leave the flag out.`,
    );
  }
  if (format !== 'olm' && examples) throw new InputError('--examples: only an OLM bundle has them. Add --format olm.');
}

/** Helm and OLM install whatever is in their folders. */
async function leftOvers(out: string, written: string[]): Promise<string[]> {
  if (!written.some((file) => file.includes('/'))) return [];
  const listings = ['templates', 'crds', 'manifests'].map(async (folder) =>
    (await readdir(join(out, folder)).catch(() => [])).map((file) => posix.join(folder, file)),
  );
  return (await Promise.all(listings)).flat().filter((file) => file.endsWith('.yaml') && !written.includes(file));
}
