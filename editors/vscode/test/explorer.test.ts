// The pass explorer, on a dump in the editor and on large ones that are read from disk.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { session } from './session';
import { SLOWLY } from './workbench';

const DUMP = fs.readFileSync('../../examples/damp-passes.txt', 'utf8');
const MEGABYTE = 1 << 20;

const named = (name: string): string => DUMP.replaceAll('function damp', `function ${name}`);

/** The last function is `dsp::last()`. */
function writeDump(path: string, bytes: number): void {
  const file = fs.openSync(path, 'w');
  for (let count = 0; count * DUMP.length < bytes; count++) fs.writeSync(file, named(`f${count}`));
  fs.writeSync(file, named('_ZN3dsp4lastEv'));
  fs.closeSync(file);
}

/** One function whose printings have more lines than a page. Each pass but the first changes its result. */
function longHistory(passes: number): string {
  const filler = '\n'.repeat(60_000);
  const printing = (_: unknown, pass: number): string =>
    `# *** IR Dump After Pass ${pass} (pass-${pass}) ***:\n# Machine code for function long: NoVRegs\n\n` +
    `bb.0:\n  $eax = MOV32ri ${pass}\n  RET64 $eax\n${filler}# End machine code for function long.\n\n`;
  return Array.from({ length: passes }, printing).join('');
}

const { code, folder, step } = session('explorer', 'damp.txt', (folder) => {
  const last = DUMP.slice(DUMP.lastIndexOf('# *** IR Dump'));
  const idle = ['one', 'two'].map((name) => last.replace(/\(x86-execution-domain-fix\)/, `(idle-${name})`));
  fs.writeFileSync(`${folder}/damp.txt`, DUMP + idle.join(''));
  fs.writeFileSync(`${folder}/long.txt`, longHistory(6));
  fs.copyFileSync('../../examples/ranks-passes.txt', `${folder}/ranks.txt`);
  writeDump(`${folder}/large.txt`, 25 * MEGABYTE);
  writeDump(`${folder}/huge.txt`, 500 * MEGABYTE);
});

const showPass = (): Promise<void> => code.page.getByRole('button', { name: 'Show What This Pass Did' }).click();
const shows = (pass: string): Promise<void> => code.view.locator('h1', { hasText: pass }).waitFor();

async function browse(file: string): Promise<void> {
  await code.command('View: Show Explorer');
  await code.row(file).click({ button: 'right' });
  await code.page.getByRole('menuitem', { name: 'Browse Dump by Function' }).hover();
  await code.page.keyboard.press('Enter');
}

step('keys step through the passes, and the view shows each side by side', async () => {
  await showPass();
  await shows('First printing');
  await code.goTo(1, 1);
  await code.page.keyboard.press('Alt+n');
  await shows('early-machinelicm');
  await code.view.locator('tr.added', { hasText: 'MOVSSrm_alt' }).waitFor();
  await code.view.locator('tr.rewritten .new mark', { hasText: 'UCOMISSrr' }).waitFor();
  await code.view.locator('.fold button').first().click(SLOWLY);
  await code.view.locator('tr.unchanged', { hasText: 'COPY $xmm1' }).click(SLOWLY);
  await code.cursorOn(96);
  for (const key of ['Alt+n', 'Alt+n', 'Alt+n', 'Alt+p']) await code.page.keyboard.press(key);
  await shows('register-coalescer');
  await code.view.locator('tr.erased', { hasText: 'SUBREG_TO_REG' }).waitFor();
  await code.view.getByRole('button', { name: 'Previous' }).click(SLOWLY);
  await code.cursorOn(261);
});

step('an instruction is followed to the pass that rewrote it, and back', async () => {
  await code.goTo(57, 3);
  await code.page.keyboard.press('Shift+Alt+n');
  await code.cursorOn(144);
  await code.view.locator('tr.rewritten.current').waitFor();
  await code.page.keyboard.press('Shift+Alt+p');
  await code.cursorOn(57);
});

step('no quick press is lost, and there is a way back from where an instruction was erased', async () => {
  const lines = DUMP.split('\n');
  const banner = (pass: string): number => lines.findIndex((line) => line.includes(`(${pass})`)) + 1;
  await code.goTo(1, 1);
  for (let press = 0; press < 20; press++) await code.page.keyboard.press(press < 16 ? 'Alt+n' : 'Alt+p');
  await code.page.locator('.statusbar', { hasText: 'no later pass' }).waitFor();
  await code.cursorOn(banner('register-coalescer'));
  const copy = lines.findIndex((line, at) => at > banner('twoaddressinstruction') && line.includes('= COPY killed %'));
  await code.goTo(copy + 1, 3);
  for (let press = 0; press < 3; press++) await code.page.keyboard.press('Shift+Alt+n');
  await code.page.locator('.statusbar', { hasText: 'register-coalescer erased this instruction' }).waitFor();
  await code.cursorOn(banner('register-coalescer'));
  await code.page.keyboard.press('Shift+Alt+p');
  await code.page.locator('.statusbar', { hasNotText: `Ln ${banner('register-coalescer')},` }).waitFor();
  await code.goTo(banner('twoaddressinstruction'), 1);
  await code.act('Go to the next pass that changed this function');
  await code.cursorOn(banner('register-coalescer'));
});

step('the chart follows the cursor into a row of several passes', async () => {
  await code.command('View: Close Editors in Other Groups');
  await code.command('MIR: Show Cost by Pass');
  await code.goTo(262, 1);
  await code.view.locator('tr.current', { hasText: 'twoaddressinstruction to register-coalescer' }).waitFor();
  await code.command('View: Close Editors in Other Groups');
});

step('the cursor stays in its printing when the dump is deleted and written again', async () => {
  const text = fs.readFileSync(`${folder}/damp.txt`, 'utf8');
  await code.goTo(300, 3);
  await code.page.waitForTimeout(1000);
  fs.rmSync(`${folder}/damp.txt`);
  fs.writeFileSync(`${folder}/damp.txt`, '');
  await code.status('mir-lsp.mir-lsp.target', 'no function').waitFor();
  fs.writeFileSync(`${folder}/damp.txt`, `warning: one more line\n${text}`);
  await code.cursorOn(301);
});

step('the tree folds idle passes away, and those that undo each other', async () => {
  await code.page.getByRole('tab', { name: 'Machine Passes' }).click();
  await code.row(/^damp$/).click();
  await code.row('twoaddressinstruction to register-coalescer').waitFor();
  await code.row('2 idle passes').waitFor();
  assert.equal(await code.row('idle-one').count(), 0);
  await code.row('virtregrewriter').click();
  await shows('virtregrewriter');
  await code.view.locator('.renamed', { hasText: /%17\s→\s\$rsi/ }).waitFor();
});

step('a pass that changes the behaviour is marked, and a command goes to its line', async () => {
  await code.open('ranks.txt');
  await code.line(/Machine code for function ranks/).waitFor();
  await code.command('MIR: Go to First Pass That Changes the Behaviour');
  await code.cursorOn(403);
  await code.row(/^ranks$/).click();
  await code.page.locator('.monaco-list-row', { hasText: 'behaviour differs' }).locator('.codicon-error').waitFor();
  await code.command('MIR: Show Cost by Pass');
  await code.view.locator('.point.differs').first().waitFor();
});

step('a dump that is too large for hints says so, and is read from disk instead', async () => {
  await code.open('large.txt');
  await code.toast('large.txt is too large for VS Code to show hints').getByText('Browse by Function').click();
  await code.page.locator('.quick-input-title', { hasText: 'Functions in large.txt' }).waitFor();
  await code.pick('f7');
  await code.line(/bb\.1\.do\.body:.*loop header/).waitFor();
  await code.command('View: Close All Editors');
});

step('a dump of 500 MB opens from the menu with progress, and has every feature', async () => {
  await browse('huge.txt');
  await code.toast('Indexing huge.txt').waitFor();
  await code.page.locator('.quick-input-title', { hasText: 'Functions in huge.txt' }).waitFor({ timeout: 180_000 });
  await code.pick('dsp::last()');
  await code.line(/bb\.1\.do\.body:.*loop header/).waitFor();
  await showPass();
  await code.page.keyboard.press('Alt+n');
  await shows('early-machinelicm');
  await code.goTo(110, 17);
  await code.command('Show or Focus Hover');
  await code.page.locator('.monaco-hover a', { hasText: 'virtregrewriter' }).click();
  await shows('virtregrewriter');
});

step('a page, its place and the tree outlive a reload', async () => {
  await code.command('View: Close Editors in Other Groups');
  fs.rmSync(`${folder}/huge.txt`);
  await code.line(/cannot open/).waitFor();
  fs.writeFileSync(`${folder}/huge.txt`, named('_ZN3dsp4lastEv'));
  await code.line(/renamable/).waitFor();
  await code.row('large.txt').click();
  await code.row('dsp::last()').click();
  await code.row('virtregrewriter').waitFor();
  await code.command('View: Focus First Editor Group');
  await code.goTo(500, 3);
  await code.page.waitForTimeout(1000);
  await code.reload();
  await code.cursorOn(500);
  await code.row('virtregrewriter').waitFor();
  await showPass();
});

step('a rewritten dump is followed', async () => {
  fs.writeFileSync(`${folder}/huge.txt`, named('_ZN3dsp4lastEv').replaceAll('(virtregrewriter)', '(other-rewriter)'));
  await shows('other-rewriter');
  fs.writeFileSync(`${folder}/huge.txt`, DUMP);
  await code.line(/^# in \S+huge\.txt: there is no function `_ZN3dsp4lastEv`, only `damp`/).waitFor();
  await code.command('View: Close All Editors');
});

step('the keys cross from one page of a long history to the next', async () => {
  await browse('long.txt');
  await code.page.locator('.tab.active', { hasText: 'long.mir' }).waitFor();
  await showPass();
  await shows('First printing');
  for (const [index, pass] of [1, 2, 3, 4, 5, 4, 3, 2].entries()) {
    await code.page.keyboard.press(index < 5 ? 'Alt+n' : 'Alt+p');
    await shows(`pass-${pass}`);
    if (pass === 5) await code.page.locator('.tab.active', { hasText: /^long \(2\)\.mir/ }).waitFor();
  }
});
