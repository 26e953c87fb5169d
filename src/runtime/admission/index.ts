export type * from './admission.ts';
