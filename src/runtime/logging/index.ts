export * from './logger.ts';
export * from './printable.ts';
export { messageOf } from '../client/api-error.ts';
