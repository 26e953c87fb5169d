export * from './built-in.ts';
export * from './kind.ts';
export * from './object.ts';
