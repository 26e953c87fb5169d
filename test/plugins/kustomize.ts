import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packagePath } from '../../src/sandbox/package-root.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { built } from '../support/shipped.ts';

/** Builds a user's kustomization, with `files` beside it. Paths that start with `config/` are the project's. */
export function kustomize(kustomization: object, files: Record<string, string> = {}) {
  const folder = scratchFolder();
  const text = JSON.stringify(kustomization).replaceAll('"config/', `"${relative(folder, packagePath('config'))}/`);
  for (const [name, contents] of Object.entries({ ...files, 'kustomization.yaml': text })) {
    writeFileSync(join(folder, name), contents);
  }
  return built(folder);
}
