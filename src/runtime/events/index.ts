export { Event, type EventReport } from './event.ts';
export { EventRecorder, type EventRecorderOptions } from './recorder.ts';
