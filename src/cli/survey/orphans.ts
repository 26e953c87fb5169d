import { idKey } from '../../azure/index.ts';
import type { Reader } from '../../controllers/survey/access.ts';
import { azureFamilies } from '../../controllers/survey/family.ts';
import { loadInventory, titleOf } from '../../controllers/survey/inventory.ts';
import { findOrphans, isConclusive, type Orphan } from '../../controllers/survey/orphans.ts';
import { causeOf } from '../../controllers/survey/part.ts';
import { forEachCluster, surveyCluster } from '../../controllers/survey/survey.ts';
import { counted, type Line, type Terminal } from '../terminal/terminal.ts';
import type { SharedFlags } from './flags.ts';
import { openSession, progressOn } from './session.ts';

export interface OrphansFlags extends SharedFlags {
  subscription?: string[] | undefined;
  output?: string | undefined;
}

function orphanLines(orphans: readonly Orphan[], subscriptions: number): Line[] {
  const groups = Map.groupBy(orphans, ({ owner, reason }) => `Tagged for ${owner}; ${reason}`);
  const advice = orphans.length > 0 ? ' Nothing was deleted. Another management cluster may own them.' : '';
  return [
    ...[...groups].flatMap(([heading, some]): Line[] => [
      [['bold', heading]],
      ...some.map(({ id }) => [`  ${id}`]),
      [],
    ]),
    [`${counted(orphans.length, 'orphan')} in ${counted(subscriptions, 'subscription')}.${advice}`],
  ];
}

/** `capstan orphans`. It exits with 1 if something could not be judged. */
export async function runOrphans(flags: OrphansFlags, terminal: Terminal): Promise<number> {
  using session = await openSession(flags);
  terminal.progress('Reading the objects');
  // A cluster in any namespace may want a resource, so all are read whatever `-n` says.
  const { inventory } = await loadInventory(session.client);
  const options = { ...session, inventory, onProgress: progressOn(terminal) };
  const surveys = await forEachCluster(azureFamilies(inventory), (family) => surveyCluster(family, options));
  const chosen = surveys.filter(({ family, reader }) =>
    flags.subscription
      ? flags.subscription.some((id) => idKey(id) === idKey(reader?.subscriptionId ?? ''))
      : !flags.namespace || family.cluster.metadata.namespace === flags.namespace,
  );
  const problems = chosen
    .filter((survey) => !isConclusive(survey))
    .map(
      ({ family, parts }) =>
        `${titleOf(family.cluster)} is not judged: ${parts.find(({ problem }) => problem)?.problem ?? 'it is managed externally'}`,
    );

  // Each identity sees only what its roles allow, so each is asked.
  const readers: Reader[] = [
    ...chosen.flatMap(({ reader }) => reader ?? []),
    ...(flags.subscription ?? [])
      .filter((id) => !chosen.some(({ reader }) => idKey(id) === idKey(reader?.subscriptionId ?? '')))
      .map((id) => session.access.userReader(id)),
  ];
  const distinct = new Map(readers.map((reader) => [`${idKey(reader.subscriptionId)} ${reader.identity}`, reader]));
  if (distinct.size + problems.length === 0)
    throw new Error('no cluster names a subscription; give one with --subscription');
  const found = new Map<string, Orphan>();
  for (const reader of distinct.values()) {
    terminal.progress(`Listing subscription ${reader.subscriptionId}`);
    try {
      for (const orphan of await findOrphans(reader, surveys)) found.set(idKey(orphan.id), orphan);
    } catch (error) {
      problems.push(`subscription ${reader.subscriptionId} is not listed: ${causeOf(error, reader.identity)}`);
    }
  }
  const orphans = [...found.values()];
  if (flags.output === 'json') terminal.printJson({ orphans, problems });
  else terminal.print(orphanLines(orphans, new Set(readers.map(({ subscriptionId }) => idKey(subscriptionId))).size));
  for (const problem of problems) terminal.warn(problem);
  return problems.length > 0 ? 1 : 0;
}
