// From a source file to its machine code and back, with the real clang.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { session } from './session';

const { code, folder, step } = session(
  'source',
  'sample.mir',
  (folder) => {
    fs.copyFileSync('../../examples/blur.c', `${folder}/blur.c`);
    fs.writeFileSync(`${folder}/cc`, `#!/bin/sh\ntouch ${folder}/cc-ran\n`, { mode: 0o755 });
    const command = './cc -O2 -march=znver3 -fno-unroll-loops -fplugin=./evil.so -MD -c blur.c -o blur.o';
    fs.writeFileSync(`${folder}/compile_commands.json`, JSON.stringify([{ directory: folder, file: 'blur.c', command }]));
    fs.writeFileSync(`${folder}/.vscode/settings.json`, JSON.stringify({ 'mir-lsp.llvm.path': '/usr/lib/llvm-22' }));
  },
  true,
);

/** Waits until `count` lines are highlighted in the editor of that column, from 0. */
async function highlighted(column: number, count: number): Promise<void> {
  await code.page.waitForFunction(
    ({ column, count }) =>
      document.querySelectorAll('.editor-instance')[column]?.querySelectorAll('.view-overlays .cdr[class*="TextEditorDecorationType"]')
        .length === count,
    { column, count },
  );
}

step('the function at the cursor is compiled with the flags of its build, and opens at its last printing', async () => {
  await code.command('View: Close All Editors');
  await code.open('blur.c');
  await code.goTo(12, 5);
  await code.command('MIR: Show Machine IR');
  await code.toast('left out: -fplugin=./evil.so').waitFor();
  await code.line(/Machine code for function blur/).waitFor();
  await code.status('mir-lsp.mir-lsp.target', 'x86 znver3').waitFor();
  assert.deepEqual(['cc-ran', 'blur.o', 'blur.d'].filter((file) => fs.existsSync(`${folder}/${file}`)), []);
});

step('a source line and its instructions highlight each other', async () => {
  await code.command('View: Focus First Editor Group');
  await code.goTo(13, 5);
  await highlighted(0, 1);
  await code.line(/reloads `gain`/).waitFor();
  await code.goTo(1, 1);
  await highlighted(0, 0);
  await code.line(/CALL64pcrel32/).getByText('CALL64pcrel32').click();
  await highlighted(0, 1);
});

step('the tree has the passes on the IR, each with its diff', async () => {
  await code.row(/^blur$/).click();
  await code.row(/^LLVM IR/).click();
  await code.row(/^SROAPass/).click();
  await code.view.locator('tr.erased', { hasText: 'alloca' }).first().waitFor();
  await code.command('View: Close All Editors');
});

step('after an edit, one command shows what it cost', async () => {
  await code.open('blur.c');
  await code.goTo(12, 5);
  await code.command('MIR: Show Machine IR');
  await code.toast('no cost has changed').waitFor();
  await code.command('View: Focus First Editor Group');
  await code.goTo(12, 5);
  await code.type('level /= gain; ');
  await code.command('MIR: Make the Dump Again');
  await code.toast(/blur: \+[\d.]+ cycles\/iteration in bb\.\d+ since the last dump/).waitFor();
  await code.status('mir-lsp.mir-lsp.time', 'since the last dump').waitFor();
});

step("a failed compile shows the compiler's message, and keeps the dump", async () => {
  await code.command('View: Focus First Editor Group');
  await code.type('oops; ');
  await code.command('MIR: Make the Dump Again');
  await code.toast(/blur\.c:12:\d+: error: .*oops/).waitFor();
  await code.line(/VDIVSSrr/).waitFor();
});
