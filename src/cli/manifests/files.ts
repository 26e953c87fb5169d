// Turns the arguments of `-f` into text, however an editor or a shell encoded it.
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { getSystemErrorMessage } from 'node:util';

export const MAX_BYTES = 32 * 1024 * 1024;

export interface Source {
  readonly name: string;
  readonly text: string;
}

function encodingOf([first, second]: Buffer): string {
  // Without a byte order mark, UTF-16 still shows by the zero half of its first character.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

function decode(name: string, bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  // Files that were joined with `cat` have a byte order mark at each seam.
  const text = new TextDecoder(encoding)
    .decode(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^\uFEFF/gm, '');
  const isSound = encoding !== 'utf-8' || !text.includes('\uFFFD') || bytes.includes('\uFFFD');
  const flaw = isSound ? text.indexOf('\0') : text.indexOf('\uFFFD');
  if (flaw < 0) return text;
  throw new Error(
    `${name}:${text.slice(0, flaw).split('\n').length}: this is not UTF-8 or UTF-16 text; save the file as UTF-8`,
  );
}

async function filesOf(path: string, recursive: boolean): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  const names = await readdir(path, { recursive });
  const files = names.filter((name) => /\.(ya?ml|json)$/i.test(name) && !/(^|\/)\./.test(name));
  if (files.length === 0)
    throw new Error(`${path} holds no .yaml, .yml or .json file${recursive ? '' : '; -R also reads its subfolders'}`);
  return files.toSorted().map((name) => join(path, name));
}

/** Reads files, folders and `-`, and stops as soon as they pass 32 MiB together. */
export async function readSources(
  paths: readonly string[],
  { stdin, recursive = false }: { stdin: AsyncIterable<Buffer>; recursive?: boolean | undefined },
): Promise<Source[]> {
  let room = MAX_BYTES;
  async function read(file: string): Promise<Source> {
    const name = file === '-' ? 'stdin' : file;
    const chunks: Buffer[] = [];
    for await (const chunk of file === '-' ? stdin : (createReadStream(file) as AsyncIterable<Buffer>)) {
      room -= chunk.length;
      if (room < 0) throw new Error(`${name}: the input is larger than 32 MiB; plan fewer clusters at a time`);
      chunks.push(chunk);
    }
    return { name, text: decode(name, Buffer.concat(chunks)) };
  }

  const sources: Source[] = [];
  for (const path of new Set(paths)) {
    try {
      for (const file of await filesOf(path, recursive)) sources.push(await read(file));
    } catch (error) {
      const { errno, path: failed = path } = error as NodeJS.ErrnoException;
      throw errno ? new Error(`cannot read ${failed}: ${getSystemErrorMessage(errno)}`, { cause: error }) : error;
    }
  }
  return sources;
}
