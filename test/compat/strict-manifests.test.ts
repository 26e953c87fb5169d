import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { providerKinds } from '../../src/api/index.ts';
import { privateSandbox } from '../support/sandbox.ts';

const folder = join(process.env.CORPUS!, 'compat/manifests');
const files = globSync('*/*.yaml', { cwd: folder }).toSorted();

let sandbox: Awaited<ReturnType<typeof privateSandbox>>;
beforeAll(async () => {
  sandbox = await privateSandbox({ standIn: false });
});
afterAll(() => sandbox?.stop());

async function appliesAgainWithoutChange(file: string) {
  const { kubectl, client, namespace } = await sandbox.another();
  // Each flavor gets a namespace of its own, since several use the same names.
  const items = parseAllDocuments(readFileSync(join(folder, file), 'utf8')).map((document) => {
    document.deleteIn(['metadata', 'namespace']);
    return document.toJS();
  });
  const kindOf = (item) => providerKinds.find(({ kind }) => kind === item.kind);
  const ours = items.filter(kindOf);

  async function storedAfter(objects: object[], ...command: string[]) {
    // As separate documents: kubectl checks a List by itself, before any webhook has filled the required keys.
    const input = objects.map((object) => stringify(object, { version: '1.1' })).join('---\n');
    await kubectl([...command, '--validate=strict', '--warnings-as-errors', '-f', '-'], { input });
    const stored = await Promise.all(
      ours.map((item) => client.get<any>(kindOf(item)!, { ...item.metadata, namespace })),
    );
    return stored.map(({ metadata: { name, generation }, spec }) => ({ name, generation, spec }));
  }

  const created = await storedAfter(items, 'apply', '--server-side');
  expect(created).not.toEqual([]);
  expect(await storedAfter(ours, 'apply', '--server-side')).toEqual(created);
  expect(await storedAfter(ours, 'replace')).toEqual(created);
}

const needsInternalBalancer = (file: string) => file.includes('apiserver-ilb');

test('the corpus holds manifests', () => {
  expect(files.length).toBeGreaterThan(0);
});

test.concurrent.for(files.filter((file) => !needsInternalBalancer(file)))(
  '%s passes strict validation, and applying or replacing it again changes nothing',
  appliesAgainWithoutChange,
);

test('so do the flavors that need the APIServerILB gate', async () => {
  await sandbox.restartManager('SIGTERM', ['--feature-gates=EdgeZone=true,APIServerILB=true']);
  for (const file of files.filter(needsInternalBalancer)) await appliesAgainWithoutChange(file);
});
