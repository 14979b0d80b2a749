// The lists of passes in the tree and under the chart.

import type { Pass } from './protocol';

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

export function passName({ pass, shared }: { pass: string | null; shared: boolean }): string {
  return shared ? `${pass} and any unprinted passes before it` : (pass ?? '');
}
