import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folder.ts';
import { readConfigFile } from './config-file.ts';

function read(contents: string | Buffer) {
  const path = join(scratchFolder(), 'plugins.yaml');
  writeFileSync(path, contents);
  return readConfigFile(path);
}

const clean = `plugins:
  - name: 10
    args: [--port, 8080, 1.10, true]
    timeout: 1.5s
    config: {size: 1.10, owner: Zoë}
publish:
  tags: [rack]
`;
const meaning = {
  plugins: [
    { name: '10', args: ['--port', '8080', '1.10', 'true'], timeout: 1500, config: { size: 1.1, owner: 'Zoë' } },
  ],
  publish: { labels: [], tags: ['rack'] },
};

test.for<[string, string | Buffer]>([
  ['clean YAML', clean],
  ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
  ['comments and document marks', `# ours\n---\n${clean}...\n---\n`],
  ['JSON with tabs', JSON.stringify({ ...meaning, plugins: [{ ...meaning.plugins[0], timeout: '1.5s' }] }, null, '\t')],
  ['a merge key', clean.replace('{size: 1.10,', '{<<: {size: 1.10},')],
])('%s reads the same, and arguments stay as they were typed', async ([, contents]) => {
  expect(await read(contents)).toEqual(meaning);
});

test.for(['', '# nothing yet\n', 'plugins:\npublish:\n'])('%j names no plugin', async (contents) => {
  expect(await read(contents)).toEqual({ plugins: [], publish: { labels: [], tags: [] } });
});

test.for<[string | Buffer, RegExp]>([
  ['plugins:\n  - name: a\n    config: {token: "s3cret}\n', /not valid YAML or JSON: .* on line \d/],
  ['plugins: []\nplugins: []\n', /duplicate key on line 2/],
  ['plugins: []\n---\nplugins: []\n', /more than one YAML document/],
  ['// ours\n{\n"plugins": []}', /line 1 is a comment, and comments start with #/],
  [
    'plugins: [{name: a, timeout: , failurePolicy: , sha256: }]',
    /^plugins\[0\]\.sha256: [^:]*: expected string, received null$/,
  ],
  ['- name: a\n', /expected object/],
  ['plugins: [{args: [s3cret]}]', /plugins\[0\]\.name/],
  ['plugins: [{name: a, timeout: 5, sha256: abc}]', /sha256: must be 64 hex.*timeout: must be a duration/],
  ['publish: {tags: [a/b]}', /publish\.tags\[0\]: must be an Azure tag name/],
  [Buffer.from('plugins: [{name: caf\xe9}]', 'latin1'), /not valid UTF-8/],
  [`#${' '.repeat(1024 * 1024)}`, /larger than 1 MiB/],
])('a bad file is refused with its cause (%#)', async ([contents, cause]) => {
  const text = ((await read(contents)) as { problems: string[] }).problems.join();
  expect(text).toMatch(cause);
  expect(text).not.toContain('s3cret');
});

test('a missing file is a problem', async () => {
  expect(await readConfigFile(join(scratchFolder(), 'absent'))).toEqual({ problems: ['it does not exist'] });
});
