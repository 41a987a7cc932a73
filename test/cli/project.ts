import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchProject } from '../support/scratch.js';

/** A whole operator in one file: a Note owns a ConfigMap with its text, and a Deployment. */
export function noteOperator(group: string): string {
  return `import { IsInt, IsString } from 'class-validator';
import { Controller, CustomResource, OnReconcile, OnValidate, Operator, Owns } from 'kindsmith';
import { Resource, ResourceStatus, Spec, Status, Waiting } from 'kindsmith';
import { ConfigMap, Deployment, Secret } from 'kindsmith/kinds';

class NoteSpec {
  @IsString() text!: string;
  @IsInt() size = 1;
}

@CustomResource({ group: '${group}', version: 'v1' })
class Note extends Resource {
  @Spec() spec!: NoteSpec;
  @Status() status!: ResourceStatus;
}

@Controller(Note)
class NoteController {
  @Owns(ConfigMap)
  page(note: Note) {
    if (note.spec.text === 'throw') throw new RangeError('cannot do that');
    if (note.spec.text.startsWith('wait')) throw new Waiting('Patience', note.spec.text);
    return { data: { text: note.spec.text } };
  }

  @Owns(Deployment, { after: ['page'] })
  reader({ metadata: { name }, spec }: Note) {
    const template = { metadata: { labels: { name } }, spec: { containers: [{ name: 'app', image: 'reader:1' }] } };
    return { spec: { replicas: Number(spec.size), selector: { matchLabels: { name } }, template } };
  }
  // MEMBERS
}
// CLASSES
export default new Operator({ name: 'notes', controllers: [NoteController] });
`;
}

export function note(group: string, name: string, spec: object, namespace?: string): string {
  return `${JSON.stringify({ apiVersion: `${group}/v1`, kind: 'Note', metadata: { name, namespace }, spec })}\n`;
}

/** `text` with each key replaced by its value. A key that is not there is a mistake of the test. */
export function edited(text: string, changes: Record<string, string>): string {
  return Object.entries(changes).reduce((result, [from, to]) => {
    if (!result.includes(from)) throw new Error(`Nothing to replace: ${from}`);
    return result.replace(from, () => to);
  }, text);
}

/** A scratch project whose files are saved as editors do it, by renaming a new file over the old. */
export function project(files: Record<string, string>) {
  const cwd = scratchProject(files);
  const save = (name, text) => {
    writeFileSync(join(cwd, 'saving'), text);
    renameSync(join(cwd, 'saving'), join(cwd, name));
  };
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  return { cwd, save, read, edit: (name, changes) => save(name, edited(read(name), changes)) };
}

/** How every mistake of the user's must end. */
export function expectRefusal({ code, stdout, stderr }, message: RegExp): void {
  const lines = stderr.split('\n').filter((line) => line && !line.startsWith('{"level":"info"'));
  expect(lines).toEqual([expect.stringMatching(message)]);
  expect(lines[0]).toMatch(/^error: /);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
}
