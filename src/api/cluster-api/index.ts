export * from './core.ts';
export * from './names.ts';
