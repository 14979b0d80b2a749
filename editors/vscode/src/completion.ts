// Makes sure that Tab takes only an item that fits what has been typed, however fast that was.
//
// VS Code filters a complete list at once on each key. An incomplete one stays as it is, and can be accepted, until the
// server has answered again. So every list is called complete, and an item's filter text ends where it stops being right.
// When no item is left the list closes, and the next key asks for a new one.

import * as vscode from 'vscode';
import { isServed } from './language';

/** The placeholder that an opcode's snippet has for a condition code. */
const CONDITION = 'cond';

/** `typed` is the word before `position`, as it was when the server was asked. */
export function fitted(list: vscode.CompletionList, typed: string, isOvertaken: boolean): vscode.CompletionList {
  const { items } = list;
  const words = new Set(items.filter((item) => inserted(item) === label(item)).map(label));
  // Tab then goes to the next placeholder.
  if (words.has(typed)) return new vscode.CompletionList();
  for (const item of items) {
    item.filterText = list.isIncomplete ? typed : beforeWholeWord(item.filterText ?? label(item), typed, words);
    // An opcode brings its operands, so no key is pressed that would open the signature.
    if (item.kind === vscode.CompletionItemKind.Function)
      item.command = { title: 'Show the operands', command: 'editor.action.triggerParameterHints' };
  }
  // This one is never shown: VS Code sees that the cursor has moved, and asks again.
  return new vscode.CompletionList(items, isOvertaken);
}

function beforeWholeWord(text: string, typed: string, words: Set<string>): string {
  for (let end = typed.length; end < text.length; end++) {
    if (words.has(text.slice(0, end + 1))) return text.slice(0, end);
  }
  return text;
}

function label({ label }: vscode.CompletionItem): string {
  return typeof label === 'string' ? label : label.label;
}

function inserted({ insertText }: vscode.CompletionItem): string | undefined {
  return insertText instanceof vscode.SnippetString ? insertText.value : insertText;
}

/** Nobody knows the numbers of the condition codes, so their list opens as the placeholder is entered. */
export function offerConditions(): vscode.Disposable {
  return vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection }, kind }) => {
    const isWord = selection.isSingleLine && kind !== vscode.TextEditorSelectionChangeKind.Mouse;
    if (isWord && isServed(document) && document.getText(selection) === CONDITION)
      void vscode.commands.executeCommand('editor.action.triggerSuggest', { auto: true });
  });
}
