export * from './built-in.ts';
export * from './crd.ts';
export * from './kind.ts';
export * from './markers.ts';
export * from './object.ts';
export * from './structural-schema.ts';
