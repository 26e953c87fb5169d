import {
  API_VERSIONS,
  type AdmissionQuery,
  type CallContext,
  type MachineQuery,
  type Plugin,
  type PluginLog,
} from './contract.ts';

type Method = (params: unknown, signal: AbortSignal) => unknown;

/** The protocol's methods for one run of a plugin. A built-in is called through them just as a program is. */
export function methodsOf<Config, T>(plugin: Plugin<Config, T>, log: PluginLog): Record<string, Method> {
  const { name, type, version, apiVersions = API_VERSIONS, configSchema } = plugin;
  type Settings = Pick<CallContext<Config>, 'config' | 'apiVersion'>;
  let settings: Settings | undefined;
  const contextOf = (signal: AbortSignal): CallContext<Config> => {
    if (!settings) throw new Error('configure must be called first');
    return { ...settings, log, signal };
  };

  const common: Record<string, Method> = {
    describe: () => ({
      name,
      type,
      version,
      apiVersions,
      configSchema,
      kinds: 'kinds' in plugin ? plugin.kinds : null,
    }),
    async configure(params, signal) {
      const { config, apiVersion } = params as Settings;
      await plugin.configure?.({ config, apiVersion, log, signal });
      settings = { config, apiVersion };
      return {};
    },
    health: () => ({}),
  };
  return plugin.type === 'classifier'
    ? { ...common, classify: (params, signal) => plugin.classify(params as MachineQuery, contextOf(signal)) }
    : { ...common, admit: (params, signal) => plugin.admit(params as AdmissionQuery<T>, contextOf(signal)) };
}
