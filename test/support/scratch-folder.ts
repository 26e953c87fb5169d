import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A new folder that goes when the test ends. Its name has a space, which a careless script would trip over. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'capstan test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
