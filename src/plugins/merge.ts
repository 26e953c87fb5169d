import type { Classification } from './contract.ts';

/** Groups add up, each once. Of a parameter, the last value wins whole. */
export function mergeClassifications(results: readonly Classification[]): Classification {
  return {
    groups: [...new Set(results.flatMap(({ groups }) => groups))],
    parameters: Object.fromEntries(results.flatMap(({ parameters }) => Object.entries(parameters))),
  };
}
