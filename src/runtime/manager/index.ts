export * from './create-manager.ts';
export type * from './manager.ts';
export type * from './options.ts';
