export * from './logger.ts';
export * from './printable.ts';
