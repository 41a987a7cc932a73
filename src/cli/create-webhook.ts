import { writeFile } from 'node:fs/promises';
import { InputError } from '../../lib/input-error.js';
import { addFiles } from '../scaffold/add-files.js';
import { admissionFiles, asStorageVersion, findSubject, versionFiles } from '../scaffold/webhook.js';

export default async function createWebhook(options: { entry: string; kind: string; spoke?: string }): Promise<void> {
  const { entry, kind, spoke } = options;
  if (!/^[A-Z][A-Za-z\d]*$/.test(kind)) throw new InputError(`--kind ${JSON.stringify(kind)}: write it as in WebApp.`);
  const subject = await findSubject(entry, kind);
  if (spoke === undefined) return addFiles(entry, ...admissionFiles(subject));

  if (!/^v[a-z\d]+$/.test(spoke)) throw new InputError(`--spoke ${JSON.stringify(spoke)}: write it as in v1beta1.`);
  await addFiles(entry, ...versionFiles(entry, subject, spoke));
  const stored = asStorageVersion(subject.source ?? '');
  if (stored === subject.source) return;
  await writeFile(`${subject.stem}.ts`, stored);
  console.error(`updated ${subject.stem}.ts`);
}
