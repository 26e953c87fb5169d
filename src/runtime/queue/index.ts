export { WorkQueue, type Cause, type Ending, type Work, type WorkQueueOptions } from './work-queue.ts';
