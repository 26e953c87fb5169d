/** The feature gates that webhooks and controllers consult. */
export type ProviderGates = Record<
  'MachinePool' | 'AKS' | 'AKSResourceHealth' | 'EdgeZone' | 'APIServerILB' | 'SkipMachinePoolModelReconciliation',
  boolean
>;
