// A test is typed key by key into an empty file, and given to the real llc, lit and FileCheck. The workspace is trusted.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { session } from './session';

const LLVM = '/usr/lib/llvm-22';

const EXPECTED = `# RUN: llc -mtriple=x86_64-- -run-pass=machine-cse -verify-machineinstrs -o - %s | FileCheck %s
---
name: count
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %1:gr32 = COPY $edi
    %10:gr32 = COPY %1
  bb.7:
    %11:gr32 = PHI %1, %bb.0, %13, %bb.7
    %12:gr32 = ADD32rr %11, %1, implicit-def $eflags
    %13:gr32 = ADD32rr %11, %1, implicit-def $eflags
    JCC_1 %bb.7, 5, implicit undef $eflags
    JMP_1 %bb.8
  bb.8:
    $eax = COPY %13
    RET64 $eax
...
`;

const { code, folder, step } = session(
  'typing',
  'new.mir',
  (folder) => {
    fs.writeFileSync(`${folder}/new.mir`, '');
    fs.symlinkSync(LLVM, `${folder}/build`);
  },
  true,
);

const saved = (): string => fs.readFileSync(`${folder}/new.mir`, 'utf8');
const press = (key: string): Promise<void> => code.page.keyboard.press(key, { delay: 90 });

step('a build in the workspace is offered', async () => {
  await code.toast('Use the LLVM in build?').getByText('Use It').click();
  await code.command('View: Focus First Editor Group');
});

step('a test is typed from nothing, and llc takes it', async () => {
  await code.complete('run', 'run');
  await press('Tab');
  await code.complete('machine-cs', 'machine-cse');
  await press('Tab');
  await code.complete('func', 'function');
  await code.type('count');
  await press('Tab');
  await code.type('liveins: $edi\n%1:gr32 = COPY $edi\n%10:gr32 = COPY %1\nbb.7:\nJCC_1 ');
  await code.page.locator('.parameter-hints-widget.visible', { hasText: 'JCC_1' }).waitFor();
  await code.type('%bb.7, 5, implicit undef $eflags\nJMP_1 %bb.8\n');
  await code.complete('blo', 'block');
  await press('Tab');
  await code.type('$eax = COPY %13\nRET64 $eax');
  await code.goTo(10, 99);
  await press('Enter');
  await code.type('%11:gr32 = ');
  await code.complete('phi', 'PHI');
  await code.type('%1');
  await press('Tab');
  await code.type('%13');
  await press('Tab');
  await code.type('\n%12:gr32 = ');
  await code.complete('add32rr', 'ADD32rr');
  await code.type('%11');
  await press('Tab');
  await code.type('%1');
  await press('Tab');
  await code.type('\n%13:gr32 = ADD32rr %11, %1, implicit-def $eflags');
  await code.save();
  assert.equal(saved(), EXPECTED);
  execFileSync(`${LLVM}/bin/llc`, ['-mtriple=x86_64--', '-run-pass=none', '-o=-', `${folder}/new.mir`]);
});

step('a flag is completed in front of an opcode', async () => {
  await code.goTo(12, 16);
  await code.complete('nu', 'nuw');
  await code.line(/%12:gr32 = nuw ADD32rr %11/).waitFor();
  await code.command('File: Revert File');
});

step('Auto Fix mends a misspelt opcode, on which llc agrees', async () => {
  await code.goTo(8, 19);
  await code.type('Y');
  await code.save();
  await code.command('View: Toggle Problems');
  await code.page.locator('.markers-panel .monaco-list-row', { hasText: 'llc: unknown machine instruction' }).waitFor();
  await code.command('View: Toggle Problems');
  await code.goTo(8, 17);
  await press('Shift+Alt+.');
  await code.line(/%1:gr32 = COPY \$edi/).waitFor();
  await code.save();
});

step('toggling comments over a body and its end undoes itself', async () => {
  await code.goTo(16, 1);
  await press('Control+Shift+End');
  await press('Control+/');
  await code.line(/^; \.\.\./).waitFor();
  await press('Control+/');
  await code.save();
  assert.equal(saved(), EXPECTED);
});

step('the lenses show the pass, and run the test', async () => {
  await code
    .lens(/machine-cse/)
    .getByText('Show what')
    .click();
  await code.view.locator('tr.erased', { hasText: 'ADD32rr' }).waitFor();
  await code.goTo(18, 99);
  await code.type('\n; CHECK: RET32');
  await code.view.locator('.notice', { hasText: 'until the function is edited' }).waitFor();
  await code.command('MIR: Run Test');
  await code.toast('the test failed: CHECK: expected string not found').waitFor();
  await code.page.locator('.editor-instance .squiggly-error').waitFor();
  await press('Backspace');
  await press('Backspace');
  await code.type('64');
  await code.page.locator('.editor-instance .squiggly-error').waitFor({ state: 'detached' });
  await code.command('MIR: Run Test');
  await code.toast('the test passed').waitFor();
});

step('a printing is extracted into a new editor', async () => {
  await code.open('dump.txt');
  await code.goTo(13, 1);
  await code.page.getByRole('button', { name: 'Show What This Pass Did' }).waitFor();
  await code.command("MIR: Extract This Pass's Input as a Test");
  await code.line(/^# RUN: llc -mtriple=x86_64-- -run-pass=second/).waitFor();
  await code.page.locator('.tab.active.dirty', { hasText: 'twice-second.mir' }).waitFor();
  await code.save();
  assert.match(fs.readFileSync(`${folder}/twice-second.mir`, 'utf8'), /name: +twice/);
});
