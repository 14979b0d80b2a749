-- Runs the documented Neovim set-up against the `mir-lsp` on PATH, in a folder that holds the samples.

---@param what string
---@param holds fun(): any
local function await(what, holds)
  assert(vim.wait(60000, function() return holds() and true end, 50), 'timed out waiting for ' .. what)
  print('ok: ' .. what .. '\n')
end

---@param text string
local function has_hint(text)
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(hint)
    return hint.inlay_hint.label:find(text, 1, true) ~= nil
  end)
end

---@param code string
local function has_diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):any(function(found) return found.code == code end)
end

---@param buffer integer
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

vim.cmd.edit('sample.mir')
await('a hint', function() return has_hint('loop header, depth 1') end)
await('a diagnostic', function() return has_diagnostic('redundant-computation') end)

vim.fn.search('^  \\zsbb.1:')
vim.lsp.buf.hover()
await('a hover', function()
  local window = vim.b.lsp_floating_preview
  return window and text_of(vim.api.nvim_win_get_buf(window)):find('runs 8 times per call')
end)

vim.fn.search('%4:gr32')
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.kind == 'quickfix' end })
await('a quick fix', function() return text_of(0):find('ADD32rr %3, %3', 1, true) end)
await('a cost delta', function() return has_hint('−1 since opened') end)

vim.cmd.edit({ 'dump.txt', bang = true })
await('a hint in a dump', function() return has_hint('−2 cycles/call') end)

vim.fn.search('(second)')
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == 'Show what this pass did' end })
await('what a pass did', function() return vim.bo.filetype == 'diff' and text_of(0):find('> .*ADD32rr') end)

vim.cmd.edit('build.log')
await('a hint in a log that starts with a warning', function() return has_hint('loop header') end)

-- The steps of the tutorial.
vim.cmd.edit('damp.mir')
await('a slow loop', function() return has_hint('≈13 cycles/iteration (latency chain)') end)
vim.fn.search('PANDrr')
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('to ANDPSrr') ~= nil end })
await('a faster loop', function() return has_hint('≈9 cycles/iteration (−4 since opened)') end)

local neat = text_of(0)
vim.cmd('171,180>')
vim.lsp.buf.format({ timeout_ms = 60000 })
await('formatting', function() return text_of(0) == neat end)

vim.cmd.edit({ 'ranks-passes.txt', bang = true })
await('a diagnostic on the miscompile', function() return has_diagnostic('behaviour-differs') end)
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('first pass') ~= nil end })
await('the line to blame', function() return vim.fn.line('.') == 403 end)
