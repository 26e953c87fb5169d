import type { Argv, CommandModule, Options } from 'yargs';
import { flagGroups, type Flag } from '../manager/flags.ts';

/** The published types of yargs lack this method. */
type Cli = Argv & { usageConfiguration(settings: { 'hide-types': boolean }): Argv };

/** What `capstan` does with no subcommand. */
export const managerCommand: CommandModule = {
  command: '$0',
  describe: 'Run the controllers and webhooks',
  builder(cli) {
    for (const [group, flags] of Object.entries(flagGroups)) {
      for (const [name, flag] of Object.entries<Flag>(flags)) cli.option(name, optionOf(name, flag, group));
    }
    return (cli as Cli).usageConfiguration({ 'hide-types': true }).parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-numbers': false,
    });
  },
  async handler(argv) {
    const { runManager } = await import('../manager/run.ts');
    await runManager(argv);
    // A pass that ignored its signal must not keep a stopped manager alive.
    process.exit(0);
  },
};

/** Every flag is taken as text, since yargs would quietly read `--leader-elect=True` as false. */
function optionOf(name: string, flag: Flag, group: string): Options {
  return {
    type: 'string',
    group: `${group}:`,
    describe: flag.help.replaceAll('`', '') + (flag.default ? ` Default: ${flag.default}` : ''),
    requiresArg: flag.type !== 'boolean',
    hidden: flag.ignored,
    alias: name.includes('_') ? [name.replaceAll('_', '-')] : [],
  };
}
