import { Session } from 'node:inspector/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HttpError, notFound, requireMethod, type HttpRequest, type Reply } from '../serving/http.ts';
import { cpuPprof, heapPprof } from './pprof.ts';

const cpuIntervalMicroseconds = 2000;
const heapIntervalBytes = 512 * 1024;
const maxSeconds = 600;

const index = `/debug/pprof/profile?seconds=30  where the main thread spends its time
/debug/pprof/heap                where the live heap was allocated
`;

/** Serves V8's profiles at Go's paths and in its format. The inspector session is in-process, and opens no port. */
export class Profiler {
  readonly #session = new Session();
  #isProfilingCpu = false;

  /** Only what is allocated from now on can appear in a heap profile. */
  async start(): Promise<void> {
    this.#session.connect();
    await this.#session.post('HeapProfiler.startSampling', { samplingInterval: heapIntervalBytes });
  }

  stop(): void {
    this.#session.disconnect();
  }

  async handle(request: HttpRequest): Promise<Reply> {
    const [, name] = /^\/debug\/pprof(?:\/(profile|heap)?)?$/.exec(request.path) ?? notFound();
    requireMethod(request, 'GET');
    if (!name) return { body: index };
    const profile = name === 'heap' ? await this.#heap() : await this.#cpu(request);
    return {
      type: 'application/octet-stream',
      headers: { 'content-disposition': `attachment; filename="${name}"` },
      body: await promisify(gzip)(profile),
    };
  }

  async #heap(): Promise<Uint8Array> {
    const { profile } = await this.#session.post('HeapProfiler.getSamplingProfile');
    return heapPprof(profile, heapIntervalBytes);
  }

  async #cpu({ query, signal }: HttpRequest): Promise<Uint8Array> {
    const seconds = Number(query.get('seconds') ?? 30);
    if (!(seconds > 0 && seconds <= maxSeconds)) {
      throw new HttpError(400, `seconds must be above 0 and at most ${maxSeconds}`);
    }
    if (this.#isProfilingCpu) throw new HttpError(409, 'a CPU profile is already being taken');
    this.#isProfilingCpu = true;
    try {
      await this.#session.post('Profiler.enable');
      await this.#session.post('Profiler.setSamplingInterval', { interval: cpuIntervalMicroseconds });
      await this.#session.post('Profiler.start');
      await delay(seconds * 1000, undefined, { signal });
      const { profile } = await this.#session.post('Profiler.stop');
      return cpuPprof(profile, cpuIntervalMicroseconds);
    } finally {
      this.#isProfilingCpu = false;
      await this.#session.post('Profiler.disable');
    }
  }
}
