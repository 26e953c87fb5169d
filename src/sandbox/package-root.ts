import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A path in this package, whether the code runs from src/, from the bundle or from dist/lib. */
export function packagePath(...segments: string[]): string {
  for (let folder = import.meta.dirname; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'scripts', 'install-tools.sh'))) return join(folder, ...segments);
  }
  throw new Error(`the package's scripts/ folder is missing above ${import.meta.dirname}; install capstan-azure again`);
}
