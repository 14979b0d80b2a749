// The lists of passes in the tree and under the chart.

import type { CodeDiff, Pass } from './protocol';

/** A pass, or the net effect of the passes in `parts`, which mostly undo each other. */
export interface Step {
  pass: Pass;
  parts: Pass[];
}

export function folded(passes: Pass[]): Step[] {
  const steps: Step[] = [];
  for (const pass of passes) {
    const earlier = pass.fold ? steps.splice(steps.length + 1 - pass.fold.printings) : undefined;
    steps.push({ pass: pass.fold ?? pass, parts: earlier ? [...earlier.map((step) => step.pass), pass] : [] });
  }
  return steps;
}

/** As `llc` and `--pass` spell it: `machine-cp,1` is the second run. */
export function runName({ pass, run }: Pass | CodeDiff): string {
  return run === null ? (pass ?? '') : `${pass},${run}`;
}

export function passName(pass: Pass | CodeDiff): string {
  return pass.shared ? `${runName(pass)} and any unprinted passes before it` : runName(pass);
}
