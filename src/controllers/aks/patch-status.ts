import { OutcomeError, stalled } from '../../runtime/index.ts';
import { dropCondition, markCondition, type Progress } from '../status/conditions.ts';
import type { Patches } from './patches.ts';

const CONDITION = 'PatchesApplied';

/** A body that lacks a patch would revert live settings, so there is no blueprint without all of them. */
export function requireApplicable({ refusals }: Patches): void {
  if (refusals.length === 0) return;
  throw new OutcomeError(stalled('InvalidPatch', `nothing is written to Azure, as ${refusals.join('; ')}`));
}

export function markPatches(status: Progress, { changes, ignored, refusals }: Patches): void {
  if (refusals.length > 0) {
    markCondition(status, CONDITION, { reason: 'InvalidPatch', severity: 'Error', message: refusals.join('; ') });
  } else if (ignored.length > 0) {
    const message = `Ignored, as only Azure Service Operator has a use for them: ${ignored.join(', ')}`;
    markCondition(status, CONDITION, { reason: 'PartlyIgnored', severity: 'Warning', message });
  } else if (changes.length > 0) {
    markCondition(status, CONDITION);
  } else {
    dropCondition(status, CONDITION);
  }
}
