import type { HeapProfiler, Profiler, Runtime } from 'node:inspector';
import { Profile, StringTable, type FunctionInput, type LocationInput, type SampleInput } from 'pprof-format';

type ValueType = readonly [type: string, unit: string];

/** Gathers V8's call frames into the tables of a pprof profile. */
class ProfileBuilder {
  readonly #strings = new StringTable();
  readonly #ids = new Map<string, number>();
  readonly #functions: FunctionInput[] = [];
  readonly #locations: LocationInput[] = [];
  readonly #samples: SampleInput[] = [];

  /** The stack of a frame that was called from `callers`, innermost first. */
  stack({ functionName, url, lineNumber, columnNumber }: Runtime.CallFrame, callers: readonly number[]): number[] {
    const key = `${functionName} ${url}:${lineNumber}:${columnNumber}`;
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.#ids.size + 1;
      this.#ids.set(key, id);
      const line = lineNumber + 1;
      // pprof merges functions by name, and strips brackets from it unless the system name differs.
      const name = this.#strings.dedup(functionName || `anonymous@${url.split('/').at(-1)}:${line}`);
      const filename = this.#strings.dedup(url.replace(/^file:\/\//, ''));
      this.#functions.push({ id, name, filename, startLine: line });
      this.#locations.push({ id, line: [{ functionId: id, line }] });
    }
    return [id, ...callers];
  }

  add(stack: number[], value: number[]): void {
    if (value.some(Boolean)) this.#samples.push({ locationId: stack, value });
  }

  encode(types: readonly [ValueType, ValueType], { period = 0, durationNanos = 0 }): Uint8Array {
    const sampleType = types.map(([type, unit]) => ({
      type: this.#strings.dedup(type),
      unit: this.#strings.dedup(unit),
    }));
    return new Profile({
      sampleType,
      periodType: sampleType[1],
      period,
      durationNanos,
      timeNanos: BigInt(Date.now()) * 1_000_000n - BigInt(durationNanos),
      sample: this.#samples,
      location: this.#locations,
      function: this.#functions,
      stringTable: this.#strings,
    }).encode();
  }
}

export function cpuPprof(profile: Profiler.Profile, intervalMicroseconds: number): Uint8Array {
  const builder = new ProfileBuilder();
  const period = intervalMicroseconds * 1000;
  const nodes = new Map(profile.nodes.map((node) => [node.id, node]));
  const visit = (id: number, callers: number[]): void => {
    const node = nodes.get(id);
    if (!node || node.callFrame.functionName === '(idle)') return;
    const { callFrame, hitCount = 0, children = [] } = node;
    const stack = builder.stack(callFrame, callers);
    builder.add(stack, [hitCount, hitCount * period]);
    for (const child of children) visit(child, stack);
  };
  for (const id of profile.nodes[0]?.children ?? []) visit(id, []);
  const durationNanos = Math.round((profile.endTime - profile.startTime) * 1000);
  return builder.encode(
    [
      ['samples', 'count'],
      ['cpu', 'nanoseconds'],
    ],
    { period, durationNanos },
  );
}

export function heapPprof(profile: HeapProfiler.SamplingHeapProfile, intervalBytes: number): Uint8Array {
  const builder = new ProfileBuilder();
  const visit = (node: HeapProfiler.SamplingHeapProfileNode, callers: number[]): void => {
    const stack = builder.stack(node.callFrame, callers);
    builder.add(stack, [Math.ceil(node.selfSize / intervalBytes), Math.round(node.selfSize)]);
    for (const child of node.children) visit(child, stack);
  };
  for (const node of profile.head.children) visit(node, []);
  return builder.encode(
    [
      ['samples', 'count'],
      ['inuse_space', 'bytes'],
    ],
    { period: intervalBytes },
  );
}
