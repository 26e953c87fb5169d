export type { HealthCheck } from './probes.ts';
