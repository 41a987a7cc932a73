import { join } from 'node:path';
import { Expose } from 'class-transformer';
import { IsString } from 'class-validator';
import { Field, Rule } from 'kindsmith';
import { marked } from 'marked';
import { referenceOf } from '../../src/crd/reference/reference.js';
import { groupCrds } from '../../src/model/crds.js';
import { resourceModel } from '../../src/model/resource.js';
import { classWith, modelOf } from '../model/kind-of-spec.js';
import { outputOf, ROOT, runCli } from '../support/run.js';
import { OldSite, Policy, Site } from './fixtures/showcase.js';

const showcase = referenceOf('shop', groupCrds([Site, OldSite, Policy].map(resourceModel)));
const referenceWith = (spec) => referenceOf('shop', groupCrds([modelOf(spec)]));

describe('the reference', () => {
  it.each([
    '## Site (showcase.example.com/v1beta1)\n\n- **Deprecated.** Use v1.\n- **Not served.**\n- Stored as: `v1`',
    '- Names in kubectl: `sites`, `showsite`',
    '| `source` | [Source](#source) | yes |',
    '| `tier` | string |  | `"free"` |  | One of `"free"`, `"paid"` |',
    '| `ports` | list of [Port](#port) |  | `[]` |  | At most 8 items<br>Items are unique by `name` |',
    '| `limits` | map of quantity |  | `{"cpu":"500m"}` |  |  |',
    '| `port` | integer | yes | At most 65535<br>Immutable |',
    '| `template` | PodTemplateSpec |',
    'Checked by the operator: `arrayUnique`',
    '- exactly one of git, image must be set: ',
  ])('has %j', (part) => expect(showcase).toContain(part));

  it('has each class once, and does not spell out Kubernetes types', () => {
    expect(showcase.match(/^### SiteSpec.*/gm)).toEqual(['### SiteSpec']);
    expect(showcase).not.toContain('containers');
  });

  it('links two classes of one name each to its own section', () => {
    const inner = classWith(IsString());
    const reference = referenceWith(classWith(Field({ type: () => inner })));
    expect(reference).toContain('| `value` | [Sample (2)](#sample-2) | yes |\n\n### Sample (2)\n');
  });

  it.each([
    '<img src=x onerror=alert(1)> &amp; &#60;',
    '[a](https://example.com) ![b](c) **d** _e_ ~~f~~ snake_case',
    'a | b \\| c `d` ``e`` \\',
    '# heading #',
    '- item',
    '1. item',
    '```',
    '---',
    '{{ .Values }} {% raw %}',
  ])('keeps %j text wherever it stands', (odd) => {
    const spec = classWith(
      Field({ description: odd, default: odd, enum: [odd] }),
      Expose({ name: odd }),
      Rule(`self != ${JSON.stringify(odd)}`, { message: odd }),
      IsString(),
    );
    Field({ description: odd })(spec);
    const html = marked.parse(referenceWith(spec), { async: false }).split('<h3>')[1];
    const blocks = [...html.matchAll(/<(p|td)>(.*?)<\/\1>/g)].map(([, , content]) => shownBy(content));
    const quoted = JSON.stringify(odd);
    expect(blocks).toEqual([odd, odd, 'string', quoted, odd, `One of ${quoted}\n${odd}: self != ${quoted}`]);
  });

  it('keeps a description of several paragraphs in its cell', () => {
    const reference = referenceWith(classWith(Field({ description: 'One.\r\n\r\n    Two.\n' }), IsString()));
    expect(reference).toContain('| `value` | string | yes | One.<br><br>Two. |');
  });
});

/** The text of some HTML. Any tag but `code`, `br` and a link that shows its own address stays, and so fails a test. */
function shownBy(html) {
  const entities = { lt: '<', gt: '>', quot: '"', '#39': "'", amp: '&' };
  return html
    .replace(/<a href="[^"]*">(https:.*?)<\/a>/g, '$1')
    .replace(/<\/?code>/g, '')
    .replaceAll('<br>', '\n')
    .replaceAll('<', '<tag ')
    .replace(/&(lt|gt|quot|#39|amp);/g, (_, name) => entities[name]);
}

it("kindsmith docs prints the reference of an entry's kinds", async () => {
  const reference = await outputOf(runCli(['docs', join(ROOT, 'samples/hello-app/operator.ts')]));
  expect(reference).toMatch(/^# API reference of hello-app\n\n- \[HelloApp \(/);
  expect(reference).toMatch(/^\| `image` \| string \| yes \|/m);
});
