import type { CommandModule } from 'yargs';

/** `capstan demo`. */
export const demoCommand: CommandModule = {
  command: 'demo',
  describe: 'Bring an example cluster up and down against simulated Azure',
  async handler() {
    const { runDemo } = await import('../../sandbox/demo.ts');
    await runDemo();
  },
};
