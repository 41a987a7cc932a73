const UUID = '123e4567-e89b-42d3-a456-426614174000';

/** For each format, text on both sides of its edge. */
export const FORMAT_SAMPLES = {
  bsonobjectid: ['507f1f77bcf86cd799439011', '507f1f77'],
  byte: ['', 'YQ==', 'YQ', 'YWJj', 'Y===', 'YW-_', 'YQ==\n'],
  cidr: ['10.0.0.0/8', '10.0.0.1/33', '010.0.0.0/08', '::/128', '::/129', '10.0.0.0'],
  creditcard: ['4111 1111 1111 1111', '4111111111111112', '378282246310005', '1234'],
  date: ['2024-02-29', '2023-02-29', '2024-13-01', '2024-1-1', '0000-01-01'],
  'date-time': [
    '2024-01-01T10:00:00Z',
    '2024-01-01t10:00:00.123456+02:00',
    '2024-01-01T24:00:00Z',
    '2024-01-01T10:00:00',
    '2024-01-01',
  ],
  duration: ['1h30m', '0', '-1.5s', '3 weeks', '2d', '10', '', '1 fortnight', '5 months', 'P1D'],
  email: ['a@b', 'A B <a@b.c>', 'a', '@b', 'a..b@c', '"a b"@c', 'a b@c', 'é@b.c', 'a@b@c', 'a@b.'],
  hexcolor: ['#fff', 'A0B1C2', '#ffff'],
  hostname: [
    'a',
    'my-host',
    'a-b',
    'example.com',
    'a.b',
    'a.b.c1',
    '-a.com',
    'a_b.com',
    'é.com',
    'a.com.',
    `${'a'.repeat(64)}.com`,
    '',
  ],
  int64: ['anything'],
  ipv4: ['1.2.3.4', '01.2.3.4', '256.1.1.1', '1.2.3', '::ffff:1.2.3.4', '::1'],
  ipv6: ['::1', '1.2.3.4', 'fe80::1%eth0', '::ffff:1.2.3.4', '1::2::3'],
  isbn: ['0321751043', '978-0321751041', '0321751044', '080442957X'],
  mac: ['00:00:5e:00:53:01', '00-00-5e-00-53-01', '0000.5e00.5301', '00:00-5e:00:53:01', '00:00:5e'],
  password: [''],
  rgbcolor: ['rgb(0, 128,255)', 'rgb(256,0,0)', 'rgb(01,0,0)', 'red'],
  ssn: ['123-45-6789', '123456789', '123 45 6789'],
  uri: [
    'https://a.b/c?d=%z#e',
    '/path',
    'a.b',
    'mailto:a@b',
    '',
    'http://a b',
    'http://a/b c',
    'http://a:x',
    'http://[::1]:80',
    '/%zz',
    'http://u:p@a',
    'a:',
    '://a',
  ],
  uuid: [UUID, UUID.replaceAll('-', '').toUpperCase(), UUID.slice(1)],
  uuid4: [UUID, UUID.replace('-42', '-12')],
};

const text = { type: 'string', maxLength: 20 };
const int = { type: 'integer' };
const list = (items, more?) => ({ type: 'array', maxItems: 10, items, ...more });
const object = (properties) => ({ type: 'object', properties });
const map = (values) => ({ type: 'object', maxProperties: 10, additionalProperties: values });
const ruled = (schema, rule) => ({
  ...schema,
  'x-kubernetes-validations': [typeof rule === 'string' ? { rule } : rule],
});
const set = { 'x-kubernetes-list-type': 'set' };
const byName = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };
const range = object({ min: int, max: int });
const named = { ...object({ name: text, size: ruled(int, 'self >= oldSelf') }), required: ['name'] };

/** Schemas with a rule, and values to try on them, both as new objects and as updates of each other. */
export const RULE_SAMPLES = [
  [ruled(int, 'self / 2 == 1'), [2, 3, 4]],
  [ruled(int, 'self - 9007199254740992 == 1'), [9007199254740993n, 1]],
  [ruled({ type: 'number' }, 'self / 2.0 == 1.5 || self > 7'), [3, 2.5, 8]],
  [
    ruled({ 'x-kubernetes-int-or-string': true, maxLength: 5 }, "type(self) == string ? self.endsWith('%') : self < 5"),
    ['5%', '5', 4, 5],
  ],
  [ruled(text, 'size(self) == 2'), ['😀😀', '😀']],
  [ruled(text, "self.matches('(?i)^[[:alpha:]]+$') && !self.contains('has(a.b)')"), ['aB', 'a1']],
  [ruled(text, String.raw`self.find(r'\d+') == '12' && self.findAll('[a-z]').size() < 3`), ['a12', 'abc12', 'a']],
  [
    ruled(text, "self.replace('a', '$&').charAt(0) == '$' || self.split('/')[1].lowerAscii() == 'b'"),
    ['a', 'c/B', 'c/c'],
  ],
  [ruled(text, "isQuantity(self) && quantity(self).add(1).isLessThan(quantity('1Ki'))"), ['1k', '1023', 'x']],
  [ruled(text, "quantity(self) == quantity('500m')"), ['0.5', '1']],
  [ruled(text, 'isIP(self) || isCIDR(self)'), ['::1', '10.0.0.0/8', '01.2.3.4', 'a']],
  [ruled({ ...text, format: 'duration' }, "self <= duration('1h')"), ['59m', '1h1s']],
  [
    ruled({ type: 'string', format: 'date-time' }, "self > timestamp('2024-01-01T00:00:00Z')"),
    ['2024-01-01T00:00:01Z', '2024-01-01T01:00:00+02:00'],
  ],
  [ruled({ ...text, format: 'byte' }, 'size(self) == 1'), ['YQ==', 'YWI=']],
  [
    ruled(list(int), 'self.isSorted() && self.sum() < 6 && (size(self) == 0 || self.max() - self.min() < 3)'),
    [[], [1, 2], [2, 1], [0, 4]],
  ],
  [
    ruled(list(range), 'self.all(r, has(r.min)) && has(self[0].max)'),
    [[{ min: 1, max: 1 }], [{ min: 1 }], [{ max: 1 }]],
  ],
  [ruled(map(int), "self.all(k, self[k] > 0) && !('constructor' in self)"), [{ a: 1 }, { a: 0 }, { constructor: 1 }]],
  [map(ruled(int, 'self > 0')), [{ 'a.b': 0 }, { 'a.b': 0, c: 1 }]],
  [ruled(range, 'self.min <= self.max'), [{ min: 1, max: 2 }, { min: 2, max: 1 }, { min: 1 }]],
  [ruled(range, 'self.?min.orValue(0) < 2 // a comment with oldSelf'), [{}, { min: 2 }]],
  [ruled(object({ a: { ...int, nullable: true } }), 'has(self.a)'), [{ a: null }, { a: 1 }]],
  [
    ruled(
      object({ 'a-b': int, namespace: int, 'c.d__e': int }),
      'self.a__dash__b + self.__namespace__ == self.c__dot__d__underscores__e',
    ),
    [
      { 'a-b': 1, namespace: 1, 'c.d__e': 2 },
      { 'a-b': 1, namespace: 1, 'c.d__e': 3 },
    ],
  ],
  [ruled(range, { rule: 'has(self.max)', fieldPath: '.max', reason: 'FieldValueRequired', message: 'set it' }), [{}]],
  [ruled(map(int), { rule: 'size(self) == 0', fieldPath: "['a.b']", reason: 'FieldValueForbidden' }), [{ a: 1 }]],
  [ruled(int, { rule: 'self < 1', reason: 'FieldValueDuplicate' }), [1]],
  [ruled(int, { rule: 'self < 1', messageExpression: "'%d is too many'.format([self])" }), [1]],
  [
    ruled(object({ a: text }), { rule: 'false', message: 'fallback', messageExpression: 'self.a' }),
    [{}, { a: 'own' }, { a: ' ' }],
  ],
  [ruled(text, { rule: 'self == oldSelf', message: 'is immutable' }), ['a', 'b']],
  [
    ruled(object({ a: list(range), b: map(text) }), 'self == oldSelf'),
    [{ a: [{ min: 1 }] }, { a: [{ min: 2 }] }, { b: { a: 'a' } }],
  ],
  [ruled(list(int, set), 'self == oldSelf'), [[1, 2], [2, 1], [1]]],
  [
    ruled(list(int), 'self == oldSelf'),
    [
      [1, 2],
      [2, 1],
    ],
  ],
  [
    list(named, byName),
    [
      [{ name: 'a', size: 2 }],
      [
        { name: 'b', size: 1 },
        { name: 'a', size: 1 },
      ],
    ],
  ],
  [ruled(int, { rule: 'oldSelf.hasValue() ? self >= oldSelf.value() : self == 1', optionalOldSelf: true }), [1, 2]],
];
