const nanosecondsPerUnit = new Map([
  ['ns', 1n],
  ['us', 1_000n],
  ['µs', 1_000n],
  ['μs', 1_000n],
  ['ms', 1_000_000n],
  ['s', 1_000_000_000n],
  ['m', 60_000_000_000n],
  ['h', 3_600_000_000_000n],
]);
const maxNanoseconds = 2n ** 63n - 1n;
const maxLength = 200;

/**
 * Reads a duration as Go writes it, and returns milliseconds.
 *
 * @example
 * parseDuration('1h30m'); // 5_400_000
 */
export function parseDuration(text: string): number {
  if (text.length > maxLength) throw new RangeError(`a duration has at most ${maxLength} characters`);
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0;

  const term = /(\d*)(?:\.(\d*))?([^\d.]+)/y;
  let total = 0n;
  do {
    const [, whole = '', fraction = '', unit = ''] = term.exec(unsigned) ?? [];
    const scale = nanosecondsPerUnit.get(unit);
    if (scale === undefined || whole + fraction === '') {
      throw new SyntaxError(`${JSON.stringify(text)} is not a duration such as 500ms, 15s or 1h30m`);
    }
    total += (BigInt(whole + fraction) * scale) / 10n ** BigInt(fraction.length);
  } while (term.lastIndex < unsigned.length);

  if (total > maxNanoseconds) throw new RangeError(`${text} is longer than the longest duration, 292 years`);
  const signed = text.startsWith('-') ? -total : total;
  return Number(signed / 1_000_000n) + Number(signed % 1_000_000n) / 1e6;
}

/** Writes whole milliseconds in the form that {@link parseDuration} reads, such as `1h30m`. */
export function formatDuration(milliseconds: number): string {
  const total = Math.round(Math.abs(milliseconds));
  if (total === 0) return '0s';
  const sign = milliseconds < 0 ? '-' : '';
  if (total < 1000) return `${sign}${total}ms`;
  const terms = { h: Math.floor(total / 3_600_000), m: Math.floor(total / 60_000) % 60, s: (total % 60_000) / 1000 };
  return Object.entries(terms).reduce((text, [unit, count]) => (count ? `${text}${count}${unit}` : text), sign);
}
