import { Denied, OnMutate, OnValidate, Operator } from 'kindsmith';
import { ConfigMap, Namespace, ValidatingWebhookConfiguration } from 'kindsmith/kinds';
import { freePort } from '../../../src/testing/control-plane/free-port.js';
import { eventually } from '../../support/eventually.js';
import { kubectl } from '../../support/programs.js';
import { together } from '../../support/together.js';
import { TEXT, webhookClass, widgetClass } from '../../webhooks/versions.js';
import { kubeconfig, site, warnings } from './site.js';

/** Connects as a process of its own does. */
const ALONE = { connection: undefined, kubeconfig };

function judge({ spec }, old, { user, dryRun, warn }) {
  if (spec.mode === 'deny') throw new Denied('is not allowed', { field: 'spec.mode' });
  if (spec.mode === 'hang') return new Promise(() => {});
  if (spec.mode === 'throw') return spec.no.such;
  return warn(`${user.username} turns ${old?.spec.mode} into ${spec.mode}, dry run ${dryRun}`);
}

/** An operator that validates and mutates Widgets, once the API server calls it. */
async function widgets(options = {}) {
  const place = await site();
  const Widget = widgetClass('v1', { mode: TEXT, note: TEXT }, { group: place.group });
  const Hooks = webhookClass({
    note: [OnMutate(Widget), ({ spec }) => void (spec.note ??= 'mutated')],
    judge: [OnValidate(Widget, { timeout: '3s' }), judge],
  });
  const operator = new Operator({ name: place.name, webhooks: [Hooks] });
  const runtime = await place.start(operator, options);
  const attempt = (mode, namespace?) =>
    place.client.create(Widget, { metadata: { name: 'trial', namespace }, spec: { mode } }, { dryRun: true });
  const inForce = (namespace?) =>
    eventually(async () => {
      await expect(attempt('deny', namespace)).rejects.toThrow('is not allowed');
      expect((await attempt('fine', namespace)).spec.note).toBe('mutated');
    });
  await inForce(options.namespaces?.[0]);
  return { ...place, Widget, operator, runtime, attempt, inForce };
}

together('shows a handler the user, the old object and a dry run, and its client the warning', async () => {
  const { client, Widget } = await widgets();
  await client.create(Widget, { metadata: { name: 'a' }, spec: { mode: 'one' } });
  await client.patch(Widget, 'a', { spec: { mode: 'two' } }, { dryRun: true });
  expect(warnings).toContain('admin turns undefined into one, dry run false');
  expect(warnings).toContain('admin turns one into two, dry run true');
});

together('denies with the path of the field, as kubectl shows it', async () => {
  const { name, group, attempt } = await widgets();
  await expect(attempt('deny')).rejects.toMatchObject({ code: 422, causes: [{ field: 'spec.mode' }] });
  const object = { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'a' }, spec: { mode: 'deny' } };
  await expect(
    kubectl(kubeconfig, ['create', '-n', name, '--validate=false', '-f-'], { input: JSON.stringify(object) }),
  ).rejects.toThrow('The Widget "a" is invalid: spec.mode: is not allowed');
});

together('denies for a handler that throws or hangs, goes on serving, and counts the requests', async () => {
  const metricsAddress = `127.0.0.1:${await freePort()}`;
  const { group, attempt } = await widgets({ metricsAddress, metricsSecure: false });
  await expect(attempt('throw')).rejects.toThrow('denied the request: Hooks.judge failed');
  const hanging = expect(attempt('hang')).rejects.toThrow('denied the request: Hooks.judge failed: no answer');
  expect((await attempt('fine')).spec.mode).toBe('fine');
  await hanging;
  const metrics = await (await fetch(`http://${metricsAddress}/metrics`)).text();
  expect(metrics).toContain(
    `controller_runtime_webhook_requests_total{webhook="/validate.widgets.v1.${group}",code="200"}`,
  );
  expect(metrics).toContain(`controller_runtime_webhook_latency_seconds_count{webhook="/mutate.widgets.v1.${group}"}`);
});

together('keeps a field that a newer build declared through the mutator of an older one', async () => {
  const { name, group, client, start, operator, inForce } = await widgets();
  const Newer = widgetClass('v1', { mode: TEXT, note: TEXT, future: TEXT }, { group });
  await start(new Operator({ name, resources: [Newer] }));
  await start(operator);
  await inForce();
  const object = { metadata: { name: 'a' }, spec: { future: 'kept' } };
  await eventually(async () =>
    expect((await client.create(Newer, object, { dryRun: true })).spec).toEqual({ future: 'kept', note: 'mutated' }),
  );
});

together('refuses writes while the operator is down, but lets a finalizer go', async () => {
  const { client, Widget, runtime, attempt } = await widgets();
  await client.create(Widget, { metadata: { name: 'a', finalizers: ['example.com/hold'] }, spec: {} });
  await runtime.stop();
  await expect(attempt('fine')).rejects.toThrow('failed calling webhook');
  await expect(client.patch(Widget, 'a', { metadata: { labels: { a: 'b' } } })).rejects.toThrow('failed calling');
  await client.delete(Widget, 'a');
  await client.patch(Widget, 'a', { metadata: { finalizers: null } });
  expect(await client.find(Widget, 'a')).toBeUndefined();
});

together('frees writes again after a rollback to a build with no webhooks', async () => {
  const { name, Widget, runtime, start, attempt } = await widgets();
  await runtime.stop();
  await start(new Operator({ name, resources: [Widget] }), ALONE);
  expect((await eventually(() => attempt('deny'))).spec).toEqual({ mode: 'deny' });
});

together('goes on guarding the namespace of one shard when another boots', async () => {
  const { name, home, operator, start, inForce, client } = await widgets({ namespaces: ['default'] });
  await start(operator, { namespaces: [name] });
  await inForce(name);
  await inForce('default');
  const { webhooks } = await client.get(ValidatingWebhookConfiguration, name);
  expect(webhooks[0].namespaceSelector.matchExpressions[0].values).not.toContain(home);
});

together("guards a built-in kind, but not in kube-system or the operator's own namespace", async () => {
  const { name, home, client, start } = await site();
  // The label keeps these webhooks off the ConfigMaps of other tests.
  const selector = { test: name };
  const refuse = ({ data }) => {
    if (data.locked) throw new Denied('is locked');
  };
  const Hooks = webhookClass({
    stamp: [OnMutate(ConfigMap, { selector }), ({ data }) => void (data['a.b'] = 'stamped')],
    keep: [OnValidate(ConfigMap, { selector, operations: ['DELETE'] }), refuse],
  });
  await start(new Operator({ name, webhooks: [Hooks] }));
  const create = (namespace, dryRun = true, labels = selector) =>
    client.create(ConfigMap, { metadata: { name, namespace, labels }, data: { locked: 'yes' } }, { dryRun });
  await eventually(async () => expect((await create(name)).data).toEqual({ locked: 'yes', 'a.b': 'stamped' }));
  for (const spared of [create(home), create('kube-system'), create(name, true, {})]) {
    expect((await spared).data).toEqual({ locked: 'yes' });
  }
  await create(name, false);
  await eventually(() => expect(client.delete(ConfigMap, name, { dryRun: true })).rejects.toThrow('is locked'));
  await client.patch(ConfigMap, name, { data: { locked: null } });
  expect(await client.delete(ConfigMap, name)).toBe(true);
});

together("leaves someone else's configuration of the same name alone", async () => {
  const { name, client, start } = await site();
  const theirs = await client.create(ValidatingWebhookConfiguration, { metadata: { name } });
  const Hooks = webhookClass({ check: [OnValidate(Namespace, { selector: { test: name } }), () => {}] });
  await expect(start(new Operator({ name, webhooks: [Hooks] }))).rejects.toThrow("is someone else's");
  await start(new Operator({ name }), ALONE);
  expect(await client.get(ValidatingWebhookConfiguration, name)).toEqual(theirs);
});

together('asks for an address outside a cluster', async () => {
  const { start, operator } = await widgets();
  await expect(start(operator, { webhookUrl: undefined })).rejects.toThrow('Pass --webhook-url');
});
