export type { TracingOptions } from './tracing.ts';
