import { isSpanContextValid, trace } from '@opentelemetry/api';
import { destination, pino, stdTimeFunctions, type DestinationStream, type LevelWithSilent, type Logger } from 'pino';
import { printable } from './printable.ts';
import { describeError, redact } from './redaction.ts';

export interface LoggerOptions {
  /** Default: `info`. */
  level?: LevelWithSilent | undefined;
  /** Default: `text` on a terminal, else `json`. */
  format?: 'json' | 'text' | undefined;
  /** Default: standard error. */
  stream?: DestinationStream | undefined;
}

/** A structured logger that adds the current trace's IDs to each line and blanks fields that hold secrets. */
export function createLogger(options: LoggerOptions = {}): Logger {
  const { level = 'info', format = process.stderr.isTTY ? 'text' : 'json' } = options;
  const stream = options.stream ?? destination({ dest: 2, sync: true });
  const render = format === 'text' ? asText : (line: string) => line;
  const serializeError = (error: unknown) => describeError(error);
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: serializeError, error: serializeError },
      mixin: traceFields,
    },
    { write: (line) => stream.write(`${printable(render(redact(line.trimEnd())))}\n`) },
  );
}

/** The level that matches a verbosity of Kubernetes' `-v` flag. */
export function levelOfVerbosity(verbosity: number): LevelWithSilent {
  if (verbosity >= 5) return 'trace';
  return verbosity >= 2 ? 'debug' : 'info';
}

function traceFields(): object {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? { trace_id: span.traceId, span_id: span.spanId } : {};
}

function asText(line: string): string {
  const { time, level, msg = '', ...fields } = JSON.parse(line) as Record<string, unknown>;
  const pairs = Object.entries(fields).map(([key, value]) => {
    const isBare = typeof value === 'string' && /^[^\s"=]+$/.test(value);
    return `${key}=${isBare ? value : JSON.stringify(value)}`;
  });
  return [time, String(level).toUpperCase().padEnd(5), msg, ...pairs].join(' ');
}
