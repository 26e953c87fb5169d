import { printable } from '../../runtime/index.ts';
import type { Finding } from '../catalogue.ts';

const COLUMNS = {
  STATE: 'state',
  NAME: 'name',
  TYPE: 'type',
  VERSION: 'version',
  API: 'apiVersion',
  SOURCE: 'source',
  REASON: 'reason',
} as const satisfies Record<string, keyof Finding>;

/** Findings as a table for a terminal. */
export function formatFindings(findings: readonly Finding[]): string {
  const rows = [
    Object.keys(COLUMNS),
    ...findings.map((finding) => Object.values(COLUMNS).map((field) => printable(finding[field] ?? '-'))),
  ];
  const widths = Object.keys(COLUMNS).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
