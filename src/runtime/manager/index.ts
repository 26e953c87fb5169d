export type * from './manager.ts';
