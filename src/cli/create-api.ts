import { readFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../lib/input-error.js';
import { checkedOptions } from '../model/resource-names.js';
import { addFiles } from '../scaffold/add-files.js';
import { apiFiles, type Api } from '../scaffold/api.js';

export default async function createApi(options: Omit<Api, 'namespaced'> & { entry: string; clusterScoped?: true }) {
  const { entry, version, kind, plural } = options;
  if (!/^[A-Z][A-Za-z\d]*$/.test(kind)) {
    throw new InputError(`--kind ${JSON.stringify(kind)}: use letters and digits, starting with a capital: WebApp.`);
  }
  const domain = await projectDomain();
  const group = !domain || `.${options.group}`.endsWith(`.${domain}`) ? options.group : `${options.group}.${domain}`;
  checkedOptions(kind, { group, version, plural });
  await addFiles(entry, ...apiFiles(entry, { group, version, kind, plural, namespaced: !options.clusterScoped }));
}

async function projectDomain(): Promise<string | undefined> {
  try {
    const manifest = JSON.parse((await readFile('package.json', 'utf8')).trim()) as { kindsmith?: { domain?: string } };
    return manifest.kindsmith?.domain;
  } catch (error) {
    throw new InputError(`Cannot read package.json: ${messageOf(error)}. Run this in a project's top folder.`);
  }
}
