import { ApiError } from '../../../lib/api/api-error.js';
import type { AnyObject, ObjectMeta } from '../../../lib/api/kind.js';
import type { Served } from './catalog.js';
import { appliedFields, changesBetween, fromFieldsV1, merge, STEP, toFieldsV1 } from './field-set.js';
import { withoutAbandoned, type FieldSet } from './field-set.js';

type Entry = NonNullable<ObjectMeta['managedFields']>[number];

interface Owner {
  entry: Entry;
  fields: FieldSet;
}

/** Who writes, through what and when. */
export interface Writer {
  served: Served;
  manager: string;
  subresource: string | undefined;
  time: string;
}

/** Records that `writer` now owns what differs between `old` and `next`, which it changes in place. */
export function trackUpdate(writer: Writer, old: AnyObject | undefined, next: AnyObject): void {
  const sent = writer.subresource ? undefined : next.metadata.managedFields;
  const owners = ownersOf(sent?.length ? sent : old?.metadata.managedFields);
  // An object that has lost all its managers is not tracked again until someone applies it.
  if (old && owners.length === 0) return;
  const before = old ? ownable(writer, old) : { metadata: {} };
  const { written, removed } = changesBetween(before, ownable(writer, next), writer.served.shape);
  for (const { fields } of owners) release(fields, written, removed);
  if (written.size > 0) {
    const self = ownerFor(writer, 'Update', owners);
    for (const path of written) self.fields.add(path);
    self.entry.time = writer.time;
  }
  record(owners, next);
}

/** Server-side apply. The result shares parts with both objects. */
export function applyTo(writer: Writer, live: AnyObject, applied: AnyObject, force: boolean): AnyObject {
  const { shape } = writer.served;
  if (live.kind && !live.metadata.managedFields)
    trackUpdate({ ...writer, manager: 'before-first-apply' }, undefined, live);
  const owners = ownersOf(live.metadata.managedFields);
  const self = ownerFor(writer, 'Apply', owners);
  const former = self.fields;
  self.fields = appliedFields(ownable(writer, applied), shape);
  const kept = new Set(owners.flatMap(({ fields }) => [...fields]));
  const next = withoutAbandoned(merge(live, applied, shape), shape, former, kept) as AnyObject;
  // Empty metadata was claimed only to keep it from being removed.
  self.fields.delete(`${STEP}f:metadata`);

  const { written, removed } = changesBetween(ownable(writer, live), ownable(writer, next), shape);
  const others = owners.filter((owner) => owner !== self);
  if (!force) refuseConflicts(others, written);
  for (const { fields } of others) release(fields, written, removed);
  if (written.size + removed.size > 0) self.entry.time = writer.time;
  record(owners, next);
  return next;
}

/** The part of an object whose fields a write through this endpoint can come to own. */
function ownable({ served, subresource }: Writer, object: AnyObject): object {
  if (subresource === 'status') return { metadata: {}, ...(object.status !== undefined && { status: object.status }) };
  const { apiVersion: _version, kind: _kind, metadata, ...content } = object;
  if (served.hasStatus) delete content.status;
  const owned = Object.entries(metadata).filter(([key]) => OWNABLE_METADATA.has(key));
  return { ...content, metadata: Object.fromEntries(owned) };
}

const OWNABLE_METADATA = new Set(['annotations', 'finalizers', 'generateName', 'labels', 'ownerReferences']);

function ownersOf(entries: Entry[] = []): Owner[] {
  return entries.map((entry) => ({ entry: { ...entry }, fields: fromFieldsV1(entry.fieldsV1 ?? {}) }));
}

function ownerFor({ served, manager, subresource }: Writer, operation: string, owners: Owner[]): Owner {
  const { apiVersion } = served.kind;
  let owner = owners.find(
    ({ entry }) =>
      entry.manager === manager &&
      entry.operation === operation &&
      entry.subresource === subresource &&
      (operation === 'Apply' || entry.apiVersion === apiVersion),
  );
  if (!owner) owners.push((owner = { entry: { manager, operation, subresource }, fields: new Set() }));
  owner.entry.apiVersion = apiVersion;
  return owner;
}

function release(fields: FieldSet, ...lost: FieldSet[]): void {
  for (const paths of lost) for (const path of paths) fields.delete(path);
}

function refuseConflicts(others: Owner[], written: FieldSet): void {
  const causes = others.flatMap(({ entry, fields }) =>
    [...written]
      .filter((path) => fields.has(path))
      .map((path) => ({
        reason: 'FieldManagerConflict',
        message: `conflict with "${entry.manager}"`,
        field: path.replaceAll(`${STEP}f:`, '.').replaceAll(STEP, '.'),
      })),
  );
  if (causes.length === 0) return;
  const list = causes.map(({ message, field }) => `${message}: ${field}`).join(', ');
  const message = `Apply failed with ${causes.length} conflict${causes.length > 1 ? 's' : ''}: ${list}`;
  throw new ApiError({ code: 409, reason: 'Conflict', message, details: { causes } });
}

function record(owners: Owner[], object: AnyObject): void {
  const rank = ({ operation, time = '', manager, subresource = '' }: Entry): string =>
    [operation, time, manager, subresource].join(' ');
  const entries = owners
    .filter(({ fields }) => fields.size > 0)
    .map(({ entry, fields }) => ({ ...entry, fieldsType: 'FieldsV1', fieldsV1: toFieldsV1(fields) }))
    .sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  object.metadata = { ...object.metadata, managedFields: entries.length > 0 ? entries : undefined };
}
