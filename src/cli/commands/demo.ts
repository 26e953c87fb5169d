import type { CommandModule } from 'yargs';

/** `capstan demo`. */
export const demoCommand: CommandModule = {
  command: 'demo',
  describe: 'Bring an example cluster up and down against simulated Azure',
  async handler() {
    // oxlint-disable-next-line no-restricted-imports -- the rule cannot tell a lazy import from an eager one
    const { runDemo } = await import('../../sandbox/demo.ts');
    await runDemo();
  },
};
