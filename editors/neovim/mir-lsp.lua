vim.filetype.add({
  extension = { mir = 'mir' },
  pattern = {
    ['.*'] = function(path, buffer)
      -- A log may start with warnings, and have a prefix on every line.
      local is_log = vim.list_contains({ '', 'txt', 'log', 'out', 'err', 'dump' }, vim.fn.fnamemodify(path, ':e'))
      local start = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, is_log and 50000 or 1, false), '\n')
      if start:find('*** IR Dump ', 1, true) or start:find('# Machine code for function ', 1, true) then
        return 'mir'
      end
    end,
  },
})

vim.lsp.config('mir-lsp', {
  cmd = { 'mir-lsp' },
  filetypes = { 'mir' },
  root_markers = { '.git' },
  settings = { ['mir-lsp'] = { hints = { instructionCost = false } } },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable('mir-lsp')
