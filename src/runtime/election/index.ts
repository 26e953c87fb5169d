export { checkElectionTimings, type LeaderElectionOptions } from './settings.ts';
