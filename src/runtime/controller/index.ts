export type * from './definition.ts';
export * from './outcome.ts';
export * from './watches.ts';
