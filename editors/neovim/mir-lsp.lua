vim.filetype.add({
  extension = { mir = 'mir' },
  pattern = {
    ['.*'] = function(_, buffer)
      local first = vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ''
      if first:find('^#? ?%*%*%* IR Dump ') or first:find('^# Machine code for function ') then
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
