import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../src/files/write-files.js';
import { scratchFolder } from '../support/scratch.js';

it('makes folders, and overwrites when told to', async () => {
  const dir = scratchFolder();
  await writeFiles(dir, { 'a/b.txt': 'one' });
  await writeFiles(dir, { 'a/b.txt': 'two' }, { overwrite: true });
  expect(readFileSync(join(dir, 'a/b.txt'), 'utf8')).toBe('two');
});

it.each([
  ['old/file', false, /file exists already, so nothing was written/],
  ['old', true, /it is a folder/],
  ['old/file/inner', true, /a part of that path is a file/],
  ['../outside', true, /would be written outside/],
])('writes nothing when it cannot write %s', async (name, overwrite, message) => {
  const dir = scratchFolder({ 'old/file': 'kept' });
  await expect(writeFiles(dir, { first: '', [name]: '' }, { overwrite })).rejects.toThrow(message);
  expect(readdirSync(dir)).toEqual(['old']);
  expect(readFileSync(join(dir, 'old/file'), 'utf8')).toBe('kept');
});
