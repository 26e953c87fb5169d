import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/scratch-folder.ts';
import { claimFolder } from './folder.ts';

test('a folder serves one sandbox at a time', async () => {
  const dir = scratchFolder();
  const release = await claimFolder(dir);
  writeFileSync(join(dir, 'kubeconfig'), '');
  await expect(claimFolder(dir)).rejects.toThrow(`a sandbox is running in ${dir} as process ${process.pid}`);
  await release();
  await expect(claimFolder(dir)).resolves.toBeTypeOf('function');
});

test("a killed sandbox's sandbox.json is withdrawn, and the user's files stay", async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'sandbox.pid'), String(spawnSync('true').pid));
  for (const name of ['sandbox.json', 'manager.log', 'notes.txt']) writeFileSync(join(dir, name), '');
  await claimFolder(dir);
  expect(readdirSync(dir).sort()).toEqual(['notes.txt', 'sandbox.pid']);
});

test("a user's own kubeconfig is not overwritten", async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'kubeconfig'), 'production');
  await expect(claimFolder(dir)).rejects.toThrow('holds kubeconfig, which a sandbox would overwrite');
  expect(readFileSync(join(dir, 'kubeconfig'), 'utf8')).toBe('production');
});

test('a file is refused as the folder', async () => {
  await expect(claimFolder(import.meta.filename)).rejects.toThrow("cannot be the sandbox's folder: it is a file");
});
