export * from './admission/index.ts';
export * from './cache/index.ts';
export * from './client/index.ts';
export * from './controller/index.ts';
export * from './kinds/index.ts';
export * from './manager/index.ts';
export type { Logger } from 'pino';
