import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { renderChart } from './chart.js';
import { measure } from './measure.js';
import { PEERS } from './peers.js';
import { BENCH } from './project.js';
import { readResults, saveResult } from './results.js';
import { SCENARIOS } from './scenarios/index.js';
import { renderTables } from './tables.js';

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const names = SCENARIOS.map(({ name }) => name);
const chosen = (wanted: string[]) => SCENARIOS.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
const scenarios = new Argument('[scenarios...]', 'default: all').choices(names);
const results = new Option('--results <file>', 'the figures, by scenario').default(join(BENCH, 'results.json'));
const program = new Command('npm run bench --');

program
  .command('run', { isDefault: true })
  .description('Measure, print the tables, and replace these scenarios in the results. Needs Linux.')
  .addArgument(scenarios)
  .addOption(results)
  .addOption(new Option('--peers <peers...>', 'only these peers').choices([...Object.keys(PEERS), 'none']))
  .option('--sizes <list>', "such as 100,1000 (default: the scenario's)", (list) => list.split(',').map(count))
  .option('--runs <count>', "runs of each contender (default: the scenario's, and one of a slow peer)", count)
  .option('--timeout <seconds>', 'for one run', count, 600)
  .option('--cpu-prof <dir>', 'write CPU profiles of our processes, and save no figures')
  .action(async (wanted, options) => {
    const interruption = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
    for (const scenario of chosen(wanted)) {
      const result = await measure(scenario, { ...options, signal: interruption.signal });
      if (interruption.signal.aborted) break;
      console.log(renderTables(scenario, result));
      if (!options.cpuProf) saveResult(options.results, scenario.name, result);
    }
    // A trial that failed may have left a wait behind.
    process.exit();
  });

program
  .command('report')
  .description('Print the saved results as Markdown.')
  .addArgument(scenarios)
  .addOption(results)
  .option('--chart <file>', 'also draw the converge scenario as an SVG')
  .action((wanted, options) => {
    const saved = readResults(options.results);
    const measured = chosen(wanted).filter(({ name }) => name in saved);
    if (measured.length === 0) program.error(`${options.results} has no such results. Run the benchmark first.`);
    console.log(`Measured on ${[...new Set(measured.map(({ name }) => saved[name]!.machine))].join('; ')}.\n`);
    for (const scenario of measured) console.log(renderTables(scenario, saved[scenario.name]!));
    if (!options.chart) return;
    writeFileSync(
      options.chart,
      renderChart(saved.converge ?? program.error('The chart needs the converge scenario.')),
    );
  });

await program.parseAsync();
