/** The text of a file as editors and shells write it: UTF-8 or, with a byte-order mark, UTF-16; any line endings. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`it is not valid ${encoding.toUpperCase()}; save it as UTF-8`);
  }
  if (text.includes('\0')) throw new Error('it holds NUL bytes; save it as UTF-8');
  return text.replace(/\r+\n|\r/g, '\n');
}

const SLIPS: readonly [RegExp, string][] = [
  [/:\u00a0/, 'has a no-break space after a colon'],
  [/^\s*(\/\/|\/\*)/, 'is a comment, and comments start with #'],
  [/^```/, 'is a Markdown fence'],
];

/** For a text that was refused: the first slip of copying that could explain it, as a clause to append. */
export function slipIn(text: string): string {
  for (const [index, line] of text.split('\n').entries()) {
    const slip = SLIPS.find(([pattern]) => pattern.test(line));
    if (slip) return ` (line ${index + 1} ${slip[1]})`;
  }
  return '';
}
