-- Edits a copy of ../sample through Neovim's own commands. `clsl` must be on the path.
-- Run it with: nvim --headless --clean -l test.lua

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
vim.cmd('filetype plugin on | syntax on | set noswapfile noshowmode')
dofile(here .. '/clsl.lua')

local function wait(what, condition)
  assert(vim.wait(20000, condition, 10), 'timed out waiting for ' .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), '\n')
end

local function has(piece, buffer)
  return text(buffer):find(piece, 1, true) ~= nil
end

-- Puts the cursor at the first occurrence of `piece`.
local function go_to(piece)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. piece, 'c') > 0, 'the buffer lacks ' .. piece)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function edit(name, margin)
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder .. '/.git', 'p')
  for _, file in ipairs({ name, 'light.clsl' }) do
    assert(vim.uv.fs_copyfile(here .. '/../sample/' .. file, folder .. '/' .. file))
  end
  vim.cmd.edit(folder .. '/' .. name)
  local buffer = vim.api.nvim_get_current_buf()

  -- The mistake comes after characters that take several bytes, and two units of UTF-16.
  wait('an error', function() return #errors() == 1 end)
  local mistake = errors()[1]
  local marked = vim.api.nvim_buf_get_text(0, mistake.lnum, mistake.col, mistake.end_lnum, mistake.end_col, {})
  assert(marked[1]:match('^%(?normalise'), 'the error marks ' .. marked[1])

  go_to('normalise')
  vim.lsp.buf.code_action({ apply = true })
  wait('the quick fix', function() return has('(normalize normal)') and #errors() == 0 end)

  go_to('brightness')
  vim.lsp.buf.hover()
  wait('the hover window', function() return vim.b.lsp_floating_preview ~= nil end)
  local window = vim.b.lsp_floating_preview
  assert(has("How much of the sun's light", vim.api.nvim_win_get_buf(window)), 'hover lacks the documentation')
  vim.api.nvim_win_close(window, true)

  vim.lsp.buf.definition()
  wait('the definition', function() return vim.fn.expand('%:t') == 'light.clsl' end)
  assert(vim.fn.expand('<cword>') == 'brightness', 'the cursor is at ' .. vim.fn.expand('<cword>'))
  wait("Lisp's colours", function() return vim.b.current_syntax == 'lisp' end)
  local light = vim.api.nvim_get_current_buf()
  vim.api.nvim_set_current_buf(buffer)

  go_to('brightness')
  vim.lsp.buf.rename('sun-light')
  wait('the new name', function() return has('(sun-light (normalize') and has('function sun-light', light) end)

  -- Neovim takes a completion only while it is in insert mode, so one of the keys does the waiting.
  go_to('(vec3 lit')
  vim.keymap.set('i', '<F2>', function()
    wait('the completion', function() return has('smoothstep') end)
  end)
  vim.api.nvim_feedkeys(vim.keycode('f)i ()<Left>smooths<C-x><C-o><F2><Esc>'), 'tx', false)
  assert(has('(vec3 lit (smoothstep))'), text())
  vim.cmd('substitute/ (smoothstep)//')

  vim.lsp.buf.format({ timeout_ms = 20000 })
  assert(has('\n' .. margin .. '  (let (') and has('\n' .. margin .. '    (vec4 (vec3 lit) 1)))'), text())
  wait('no errors', function() return #errors() == 0 end)
  print(name .. ': ok\n')
end

edit('ball.clsl', '')
edit('inline.rs', '    ')
assert(has('fn brightness( ) {}'), 'the Rust around the shader has changed')
