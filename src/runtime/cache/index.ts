export { SharedCache, type SharedCacheOptions } from './shared-cache.ts';
export type * from './store.ts';
