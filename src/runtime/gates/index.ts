export * from './boolean.ts';
export * from './gates.ts';
