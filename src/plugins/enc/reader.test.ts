import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readEncOutput } from './reader.ts';

function read(output: string | Buffer) {
  const { groups, parameters } = readEncOutput(Buffer.from(output));
  return { groups, parameters };
}

const clean = `classes:
  role::web:
    port: 80
    rack: none
  ntp:
parameters:
  rack: r12
  managed: true
  nics:
    - name: eth0
`;
const meaning = {
  groups: ['role::web', 'ntp'],
  parameters: { port: 80, rack: 'r12', managed: true, nics: [{ name: 'eth0' }] },
};
const indifferent = '!ruby/hash:ActiveSupport::HashWithIndifferentAccess';

test.for<[string, string | Buffer]>([
  ['clean YAML', clean],
  ['a BOM, CRLF and comments', `\uFEFF# by hand\n---\n${clean}...\n`.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
  ['an empty document after it', `${clean}---\n`],
  ['JSON', JSON.stringify({ classes: meaning.groups, parameters: meaning.parameters }, null, '\t')],
  ['symbols', clean.replace(/^( *)(classes|parameters|rack|ntp):/gm, '$1:$2:').replace('r12', ':r12')],
  ['tagged symbols', clean.replace(/^(classes|parameters):/gm, '!ruby/sym $1:')],
  ['Ruby hashes', `--- ${indifferent}\n${clean.replace('- name', `- ${indifferent}\n      name`)}`],
  [
    'a hash with instance variables',
    clean.replace('- name: eth0', '- !ruby/hash-with-ivars:H {elements: {name: eth0}}'),
  ],
  ['an object tag', clean.replace('- name', '- !ruby/object:Nic\n      name')],
  ['base64 and a yes', clean.replace('r12', '!binary |-\n    cjEy').replace('true', 'YES')],
  ['an alias', `${clean.replace('r12', '&id001 r12')}environment: *id001\n`],
  ['a merge key', `base: &base {rack: r12, managed: false}\n${clean.replace('rack: r12', '<<: *base')}`],
  ['a key twice', clean.replace('rack: r12', 'rack: r1\n  rack: r12')],
  ['groups in place of classes', clean.replace('classes', 'groups')],
  ['groups beside classes, and unknown keys', `groups: [unread]\nname: vm-1\n${clean}`],
])('output with %s reads the same', ([, output]) => {
  expect(read(output)).toEqual(meaning);
});

test.for<[string, string[]]>([
  ['classes: [a, b, a]', ['a', 'b']],
  ['classes: web', ['web']],
  ['classes: [on, 1.10, 007, ~, {ntp: {}}]', ['on', '1.10', '007', 'ntp']],
  ['classes: {a: "", b: [], c: ~}\nparameters: []', ['a', 'b', 'c']],
  ['classes:\ngroups: [unread]\nparameters:', []],
  ['environment: production', []],
  ['--- {}', []],
])('%j is in the groups %j', ([output, groups]) => {
  expect(read(output)).toEqual({ groups, parameters: {} });
});

test("Ruby's booleans are booleans, and other scalars keep their text", () => {
  const output = `parameters: {a: yes, b: Off, y: n, on: "no", time: 12:30, mode: 0644, v: 1.10, ip: ::1,
    id: 12345678901234567890, day: 2024-01-02, e: 1e3, f: -1.5, s: !!str 5, i: !!int "5", nil: ~, __proto__: x}`;
  expect(JSON.stringify(read(output).parameters)).toBe(
    '{"a":true,"b":false,"y":"n","on":"no","time":"12:30","mode":"0644","v":"1.10","ip":"::1",' +
      '"id":"12345678901234567890","day":"2024-01-02","e":"1e3","f":-1.5,"s":"5","i":5,"nil":null,"__proto__":"x"}',
  );
});

const chained = (length: number, link: (previous: string) => string) =>
  `parameters:\n  a0: &a0 x\n${Array.from({ length }, (_, at) => `  a${at + 1}: &a${at + 1} ${link(`*a${at}`)}\n`).join('')}`;

test.for<[string | Buffer, RegExp]>([
  ['', /empty, which means that the node was not found/],
  ['---\n# nothing\n', /empty/],
  ['s3cret', /not a hash with classes or parameters/],
  ['- s3cret', /not a hash/],
  ['Error: s3cret is unknown', /not a hash with classes or parameters/],
  ['classes: [a]\nparameters: {root_pw: "s3cret}', /not valid YAML or JSON: .* on line 2/],
  ['classes: [[s3cret]]', /hold a list where a name belongs/],
  ['classes: {a: s3cret}', /the parameters of one of its classes are not a hash/],
  ['classes:\n  web:\n    port:\u00a0s3cret', /line 3 has a no-break space after a colon/],
  ['parameters: [s3cret]', /its parameters are not a hash/],
  ['classes: [a]\n---\nclasses: [b]', /more than one YAML document/],
  ['parameters: &s3cret {self: *s3cret}', /an alias with no complete anchor/],
  [chained(30, (previous) => `[${previous}, ${previous}]`), /larger than 4 MiB/],
  [chained(100, (previous) => `[${previous}]`), /nested deeper than 64/],
  [`parameters: {a: ${'['.repeat(20_000)}${']'.repeat(20_000)}}`, /nested deeper than 64/],
  [Buffer.from('classes: [caf\xe9]', 'latin1'), /not valid UTF-8/],
])('bad output is refused with its cause, and is not quoted (%#)', ([output, cause]) => {
  expect(() => read(output)).toThrow(cause);
  expect(() => read(output)).not.toThrow('s3cret');
});

test('any classification survives any way of printing it', () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 8 }), fc.constantFrom('yes', '1.10', ':a', '~', '<<'));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const groups = fc.uniqueArray(text.filter(Boolean), { maxLength: 4 });
  const parameters = fc.dictionary(text, value, { maxKeys: 4, noNullPrototype: true });
  const printers = fc.constantFrom<(data: object) => string>(
    (data) => JSON.stringify(data),
    (data) => JSON.stringify(data, null, '\t'),
    (data) => `--- ${indifferent}\n${stringify(data, { defaultStringType: 'QUOTE_DOUBLE' })}`,
    (data) => `# note\n${stringify(data, { defaultStringType: 'QUOTE_SINGLE', collectionStyle: 'flow' })}`,
  );
  const savers = fc.constantFrom<(output: string) => string | Buffer>(
    (output) => output,
    (output) => `\uFEFF${output.replaceAll('\n', '\r\n')}`,
    (output) => Buffer.from(`\uFEFF${output}`, 'utf16le'),
  );
  const survives = fc.property(groups, parameters, printers, savers, (classes, values, print, save) => {
    expect(read(save(print({ classes, parameters: values })))).toEqual({ groups: classes, parameters: values });
  });
  return fc.assert(survives, { seed: 1, numRuns: 300 });
});

test('damaged output gives a classification or one of our own errors, never a crash', () => {
  const marks = fc.constantFrom(
    '',
    ':',
    '- ',
    '[',
    '}',
    '&a ',
    '*a',
    '!x ',
    '"',
    '\n',
    '\t',
    '? ',
    '<<: ',
    '---\n',
    '%',
  );
  const edits = fc.array(fc.tuple(fc.nat(clean.length), fc.nat(5), marks), { minLength: 1, maxLength: 4 });
  const isHandled = fc.property(edits, (list) => {
    const output = list.reduce((text, [at, cut, mark]) => text.slice(0, at) + mark + text.slice(at + cut), clean);
    try {
      return read(output).groups.every((group) => typeof group === 'string' && group !== '');
    } catch (error) {
      return /^(it|its|the parameters) /.test((error as Error).message);
    }
  });
  return fc.assert(isHandled, { seed: 1, numRuns: 1000 });
});
