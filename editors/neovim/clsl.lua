-- clsl for Neovim 0.11 and later. Copy this file to ~/.config/nvim/plugin/.

vim.filetype.add({ extension = { clsl = 'clsl' } })

vim.lsp.config('clsl', {
  cmd = { 'clsl', 'lsp' },
  filetypes = { 'clsl', 'rust' },
  root_markers = { 'Cargo.lock', 'Cargo.toml', '.git' },
})
vim.lsp.enable('clsl')

vim.api.nvim_create_autocmd('FileType', {
  pattern = 'clsl',
  callback = function()
    vim.cmd.runtime({ 'ftplugin/lisp.vim', bang = true })
    vim.bo.expandtab = true
    -- Neovim sets the syntax to the file type after this callback.
    local buffer = vim.api.nvim_get_current_buf()
    vim.schedule(function()
      if vim.api.nvim_buf_is_valid(buffer) then vim.bo[buffer].syntax = 'lisp' end
    end)
    vim.opt_local.lispwords:append({ 'define-function', 'define-shader', 'define-program', 'define-struct', 'define-macro' })
  end,
})
