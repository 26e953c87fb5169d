import type { Readable } from 'node:stream';

/** Far above any page of a list; it keeps a broken server from filling memory. */
const maxCharacters = 256 * 1024 * 1024;

export async function readText(body: Readable): Promise<string> {
  let text = '';
  await readChunks(body, (chunk) => (text += chunk).length);
  return text;
}

/** Hands over each whole line. A last line that was cut short is dropped. */
export function readLines(body: Readable, onLine: (line: string) => void): Promise<void> {
  let partial = '';
  return readChunks(body, (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      const line = partial + chunk.slice(start, end);
      partial = '';
      start = end + 1;
      if (line.trim()) onLine(line);
    }
    return (partial += chunk.slice(start)).length;
  });
}

/** `take` returns how much it is holding. */
function readChunks(body: Readable, take: (chunk: string) => number): Promise<void> {
  return new Promise((resolve, reject) => {
    const cutShort = () => reject(body.errored ?? new Error('the connection closed during the reply'));
    if (body.destroyed) return cutShort();
    body
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        try {
          if (!body.destroyed && take(chunk) > maxCharacters) throw new Error('the reply is larger than 256 MiB');
        } catch (error) {
          reject(error);
          body.destroy();
        }
      })
      .on('end', resolve)
      .on('error', reject)
      .on('close', () => body.readableEnded || cutShort());
  });
}
