// The walkthrough, with the bundled examples and no LLVM. The last steps leave the pictures for `media`.

import { session } from './session';
import { SLOWLY } from './workbench';

const { code, step } = session('walkthrough', 'sample.mir', () => undefined);

async function openWalkthrough(): Promise<void> {
  await code.command('Welcome: Open Walkthrough');
  await code.pick('Get Started with LLVM Machine IR');
}

async function follow(title: string, button: string): Promise<void> {
  await code.page.locator('.getting-started-step', { hasText: title }).locator('.step-title').click();
  await code.page.locator('.getting-started-step.expanded').getByText(button, { exact: true }).click();
}

step('the walkthrough opens a loop', async () => {
  await code.command('View: Toggle Primary Side Bar Visibility');
  await code.command('View: Close All Editors');
  await openWalkthrough();
  await follow('Read a loop', 'Open damp.mir');
  await code.status('mir-lsp.mir-lsp.target', 'nehalem').waitFor();
  await code.line(/= PANDrr/).getByText('PANDrr').click();
  await code.line(/bb\.2.*≈13 cycles\/iteration/).waitFor();
});

step('the loop gets faster', async () => {
  await code.act('to ANDPSrr');
  await code.line(/bb\.2.*≈9 cycles\/iteration \(−4 since opened/).waitFor();
  await code.save();
  await follow('Make it faster', 'Show where the cycles go');
  await code.view.getByText('≈9 cycles/iteration').waitFor();
  await code.page.locator('.tab', { hasText: 'Timeline' }).click({ button: 'middle' });
});

step('the passes are stepped through', async () => {
  await follow('Step through the passes', 'Open damp-passes.txt');
  await code.line(/Machine code for function damp.*x86/).waitFor();
  await code.line(/^bb\.0/).click();
  await code.page.keyboard.press('Alt+n');
  await code.cursorOn(87);
  await follow('Step through the passes', 'Show what a pass did');
  await code.view.locator('h1', { hasText: 'early-machinelicm' }).waitFor();
  await code.page.locator('.tab', { hasText: 'Pass: ' }).click({ button: 'middle' });
});

step('the miscompile is found', async () => {
  await follow('Find a miscompile', 'Open ranks-passes.txt');
  await code.line(/Machine code for function ranks.*aarch64/).waitFor();
  await follow('Find a miscompile', 'Go to the line to blame');
  await code.cursorOn(403);
});

step('the manual is rendered', async () => {
  await follow('Use it on your own code', 'Open the manual');
  await code.view.getByRole('link', { name: 'Tutorial' }).first().waitFor();
});

async function alone(title: string, button: string, file: string): Promise<void> {
  await code.command('View: Close All Editors');
  await openWalkthrough();
  await follow(title, button);
  await code.page.locator('.tab.active', { hasText: file }).waitFor();
  await code.page.locator('.tab', { hasText: /Welcome|Walkthrough/ }).click({ button: 'middle' });
}

step('hints', async () => {
  code.configure('Machine', { 'breadcrumbs.enabled': false, 'editor.minimap.enabled': false, 'editor.fontSize': 12 });
  await alone('Read a loop', 'Open damp.mir', 'damp.mir');
  await code.line(/= ANDPSrr/).getByText('ANDPSrr').dblclick();
  await code.page.keyboard.insertText('PANDrr');
  await code.save();
  await code.command('MIR: Show Control-Flow Graph');
  await code.view.locator('.block.current[aria-label^="bb.2"]').waitFor();
  for (let step = 0; step < 4; step++) await code.command('Increase Current View Size');
  await code.line(/PANDrr.*fp→int/).waitFor();
  await code.view.getByRole('button', { name: 'Fit' }).click(SLOWLY);
});

step('timeline', async () => {
  await code.command('View: Focus First Editor Group');
  await code.command('View: Close Editors in Other Groups');
  await code.command('MIR: Show Timeline of This Loop');
  await code.view.getByText('≈13 cycles/iteration').waitFor();
});

step('pass', async () => {
  await alone('Step through the passes', 'Open damp-passes.txt', 'damp-passes.txt');
  await code.goTo(87, 1);
  await code.command('MIR: Show What This Pass Did');
  await code.view.locator('h1', { hasText: 'early-machinelicm' }).waitFor();
});

step('miscompile', async () => {
  await alone('Find a miscompile', 'Open ranks-passes.txt', 'ranks-passes.txt');
  await code.command('MIR: Go to First Pass That Changes the Behaviour');
  await code.cursorOn(403);
  await code.page.locator('.editor-instance .squiggly-info').first().waitFor();
  await code.page.keyboard.press('Alt+F8');
  await code.page.locator('.marker-widget', { hasText: 'behaviour-differs' }).waitFor();
});
