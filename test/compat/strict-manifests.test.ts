import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { INFRASTRUCTURE_GROUP } from '../../src/api/index.ts';
import { privateSandbox } from '../support/sandbox.ts';

const folder = join(process.env.CORPUS!, 'compat/manifests');
const files = globSync('*/*.yaml', { cwd: folder }).toSorted();

let sandbox: Awaited<ReturnType<typeof privateSandbox>>;
beforeAll(async () => {
  sandbox = await privateSandbox({ standIn: false });
});
afterAll(() => sandbox?.stop());

async function appliesAgainWithoutChange(file: string) {
  const { kubectl } = await sandbox.another();
  // Each flavor gets a namespace of its own, since several use the same names.
  const items = parseAllDocuments(readFileSync(join(folder, file), 'utf8')).map((document) => {
    document.deleteIn(['metadata', 'namespace']);
    return document.toJS();
  });
  const send = async (objects: object[], ...command: string[]) => {
    const input = { apiVersion: 'v1', kind: 'List', items: objects };
    const output = await kubectl([...command, '--validate=strict', '-o', 'json', '-f', '-'], { input });
    return JSON.parse(output)
      .items.filter(({ apiVersion }) => apiVersion.startsWith(INFRASTRUCTURE_GROUP))
      .map(({ kind, metadata: { name, generation }, spec }) => ({ kind, name, generation, spec }));
  };

  const created = await send(items, 'apply', '--server-side', '--warnings-as-errors');
  const ours = items.filter(({ apiVersion }) => apiVersion.startsWith(INFRASTRUCTURE_GROUP));
  expect(created).toHaveLength(ours.length);
  expect(await send(ours, 'apply', '--server-side')).toEqual(created);
  expect(await send(ours, 'replace')).toEqual(created);
}

const needsInternalBalancer = (file: string) => file.includes('apiserver-ilb');

test('the corpus holds manifests', () => {
  expect(files.length).toBeGreaterThan(0);
});

test.for(files.filter((file) => !needsInternalBalancer(file)))(
  '%s passes strict validation, and applying or replacing it again changes nothing',
  appliesAgainWithoutChange,
);

test('so do the flavors that need the APIServerILB gate', async () => {
  await sandbox.restartManager('SIGTERM', ['--feature-gates=EdgeZone=true,APIServerILB=true']);
  for (const file of files.filter(needsInternalBalancer)) await appliesAgainWithoutChange(file);
});
